/* Memory that the server can map: a memfd, or a CUDA allocation exported as a descriptor. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct memory {
    uint8_t *data;
    size_t size;
    int fd;        /* -1 for device memory that the driver would not export */
    void *context; /* that it is allocated or pinned in; NULL if CUDA knows nothing of it */
    bool is_pinned;

    /* Device memory only. */
    bool is_on_gpu, is_reserved, is_mapped;
    uint8_t gpu_uuid[16];
    void *stream; /* for copies to the host, once there has been one */

    /* For its pool. */
    struct memory *next;
    size_t used; /* regions are cut from here on */
    int users;
    uint32_t index; /* by which the server knows it, if it does */
};

/* These three return NULL, and set farglass_error(), on failure. */
struct memory *memory_on_host(size_t size);

/* On the host, for a GPU to copy into. `context` is current. */
struct memory *memory_pinned(void *context, size_t size);

/* The same, but on that GPU if there is room to spare. */
struct memory *memory_for_gpu(void *context, int device, size_t size);

/* Queues a copy to the host on a CUDA stream of its own, and records `event` after it. The memory's
 * context is current. */
bool memory_download(struct memory *from, size_t offset, void *to, size_t size, void *event);

/* No copy may be running. It may wait for the GPU, and changes the thread's context, if the memory
 * has one. */
void memory_destroy(struct memory *memory);
