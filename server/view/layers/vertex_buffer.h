/* A GL buffer that kernels write. CUDA maps it where it shares the GPU with GL. Elsewhere kernels
 * write a twin in host memory, which is then uploaded. For the render thread. */
#pragma once

#include "gpu/gpu.h"
#include "kernels/vertices.h"

/* All zeros is an empty buffer. */
struct vertex_buffer {
    unsigned name;
    size_t size;
    void *resource; /* CUDA's */
    struct gpu_buffer twin;
};

/* Gives the bytes to kernels. They are as the last map left them, or zeros if the size is new. */
void *vertex_buffer_map(struct vertex_buffer *buffer, struct gpu *gpu, size_t size,
                        struct error *error);

/* Gives them back to GL. */
bool vertex_buffer_unmap(struct vertex_buffer *buffer, struct gpu *gpu, struct error *error);

void vertex_buffer_free(struct vertex_buffer *buffer, struct gpu *gpu);

/* Queues a copy of packed vertices to the host, which is complete after gpu_wait(). */
struct blob *vertices_download(struct gpu *gpu, struct vertices vertices, struct error *error);
