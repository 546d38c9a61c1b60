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

    /* If a GPU copies into it. */
    void *written;    /* an event, recorded after each copy */
    uint64_t pending; /* the frame whose copy has not been seen to finish, or 0 */

    /* Device memory only. */
    bool is_on_gpu, is_reserved, is_mapped;
    uint8_t gpu_uuid[16];
    void *stream; /* for copies to the host, once there has been one */

    struct memory *next_retired;
};

/* These two return NULL, and set farglass_error(), on failure. */
struct memory *memory_on_host(size_t size);

/* For a GPU to copy into. It is on that GPU if there is room to spare, and else pinned on the host.
 * `context` is current. */
struct memory *memory_for_gpu(void *context, int device, size_t size);

/* Whether the last copy is over, for better or worse. Changes the thread's context. */
bool memory_is_idle(struct memory *memory);

/* These three wait for the GPU, and change the thread's context if the memory has one. */
bool memory_wait(struct memory *memory);
bool memory_download(struct memory *to, struct memory *from, size_t size);
void memory_destroy(struct memory *memory);
