/* Reuses the memory of frames that nobody holds any more. Fresh memory costs a page fault for each
 * 4 KiB, which is more than reading the frame does. One thread uses a pool. */
#pragma once

#include "base/blob.h"

enum { FRAME_POOL_SIZE = 4 };

/* All zeros is an empty pool. */
struct frame_pool {
    struct blob *frames[FRAME_POOL_SIZE];
    unsigned replaced;
};

/* A frame to fill, as a new reference. `size` is the same in every call. */
struct blob *frame_pool_take(struct frame_pool *pool, size_t size, struct error *error);

void frame_pool_clear(struct frame_pool *pool);
