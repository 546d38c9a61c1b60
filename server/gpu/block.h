/* The memory behind images: blocks that several images may share, and that can be parked in host
 * memory while none of them is in use. On the CPU back end nothing is ever parked.
 * For this folder, on the render thread. */
#pragma once

#include "gpu/device.h"

/* One image's hold on a block. All zeros holds none. */
struct block_ref {
    struct block *block;
    bool is_parked; /* this holder does not need it on the device */
};

/* Takes back the memory of the blocks that one image has made, so that an image which is written
 * and stored with every frame allocates nothing. NULL is an empty pool. */
struct block_pool;

/* Frees the memory in it. Blocks that are still held will free their own. */
void block_pool_close(struct block_pool **pool);

/* These three release what `ref` held, unless they fail. */
bool block_allocate(struct block_ref *ref, struct gpu *gpu, struct block_pool **pool, size_t size,
                    struct error *error);
/* `counted` is how many of the bytes count against the memory limit. */
bool block_borrow(struct block_ref *ref, struct gpu *gpu, struct blob *bytes, size_t counted,
                  struct error *error);
void block_share(struct block_ref *ref, const struct block_ref *other);

void block_release(struct block_ref *ref);

bool block_is_borrowed(const struct block_ref *ref);

/* Whether there is a block, and writing to it would disturb nobody. */
bool block_is_writable(const struct block_ref *ref);

/* The bytes, which come back to the device if they were parked. NULL on failure. */
struct blob *block_fetch(struct block_ref *ref, struct error *error);

/* Whether it has a copy in host memory, or one is on its way. If it `may_start`, it starts one,
 * unless the bus is too busy. */
bool block_back_up(struct block_ref *ref, bool may_start);

/* Leaves the device once all holders have parked it, and it has a copy in host memory. If it
 * `waits`, it finishes or makes that copy. */
bool block_park(struct block_ref *ref, bool waits, struct error *error);
