/* A few blocks of pinned host memory that kernels write results to. Ranges of a block are lent out
 * as blobs, since copying a frame's JPEG would take as long as encoding it. For the render thread;
 * what is lent may go anywhere, and outlive the pool. */
#pragma once

#include "base/blob.h"

enum { CUDA_POOL_BLOCKS = 5 };

/* All zeros is an empty pool. */
struct cuda_pool {
    struct cuda_block {
        struct blob *bytes;
        void *on_device;
    } blocks[CUDA_POOL_BLOCKS];
};

/* A block of at least `size` bytes, none of which is lent. */
const struct cuda_block *cuda_pool_take(struct cuda_pool *pool, size_t size, struct error *error);

/* Whether to lend from a block with `used` bytes in it, rather than to copy. */
bool cuda_pool_should_lend(const struct cuda_pool *pool, const struct cuda_block *block,
                           size_t used);

/* No queued work may still write to it. */
void cuda_pool_release(struct cuda_pool *pool);
