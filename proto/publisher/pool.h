/* A pool hands out regions of shared memory. Small regions lie side by side in one memory, which is
 * filled from its start again once they have all come back. So a recording can have thousands of
 * small frames under way with a few descriptors. */
#pragma once

#include "farglass.h"
#include "memory.h"

struct region {
    struct memory *memory; /* NULL for no region */
    size_t offset, size;
};

/* All zeros is an empty one. The stream's lock guards it. */
struct pool {
    struct memory *memories;
    size_t last_bytes;
};

struct region_request {
    size_t bytes;
    /* The context of the GPU that will copy into it, which is current; or NULL for the CPU. */
    void *context;
    int device;
    bool must_be_on_host;
};

/* Without the lock, and for one thread at a time. The region may be larger than was asked for. It
 * has no memory on failure, and farglass_error() says why. */
struct region pool_take(farglass_stream *stream, struct pool *pool, struct region_request request);

static inline uint8_t *region_data(struct region region)
{
    return region.memory->data + region.offset;
}

/* These need the lock. No copy into the region may still be running. */
void region_release(struct region *region);
void pool_clear(farglass_stream *stream, struct pool *pool);

/* In a forked child. */
void pool_close_descriptors(const struct pool *pool);
