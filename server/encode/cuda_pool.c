/* The blocks are ordinary memory, pinned while the pool holds them. So whoever drops the last
 * reference to one needs no CUDA. */
#include "encode/cuda_pool.h"

#include <unistd.h>

#include "base/memory.h"
#include "gpu/cuda_api.h"

enum {
    GRANULE = 256 << 10,      /* so that a window being resized does not pin anew for each frame */
    CHEAP_TO_COPY = 32 << 10, /* and not worth holding a block for */
};

static void release_block(struct cuda_block *block)
{
    if (block->bytes)
        CUDA(NULL, cuMemHostUnregister, block->bytes->data);
    blob_unref(block->bytes);
    *block = (struct cuda_block){0};
}

static bool allocate_block(struct cuda_block *block, size_t size, struct error *error)
{
    void *memory = aligned_alloc(getpagesize(), size);
    if (!memory)
        return FAIL(error, ERROR_OUT_OF_MEMORY, "out of memory for %zu bytes of output", size);
    if (!CUDA(error, cuMemHostRegister, memory, size, CU_MEMHOSTREGISTER_DEVICEMAP)) {
        free(memory);
        return false;
    }
    block->bytes = blob_wrap(memory, size, free, memory);
    CUdeviceptr address;
    if (!CUDA(error, cuMemHostGetDevicePointer, &address, memory, 0)) {
        release_block(block);
        return false;
    }
    block->on_device = (void *)address;
    return true;
}

const struct cuda_block *cuda_pool_take(struct cuda_pool *pool, size_t size, struct error *error)
{
    struct cuda_block *block = pool->blocks;
    while (block->bytes && blob_is_shared(block->bytes))
        block++; /* the last is never lent */
    if (block->bytes && block->bytes->size >= size)
        return block;
    release_block(block);
    return allocate_block(block, roundup(size, GRANULE), error) ? block : NULL;
}

bool cuda_pool_should_lend(const struct cuda_pool *pool, const struct cuda_block *block,
                           size_t used)
{
    return used > CHEAP_TO_COPY && block != &pool->blocks[CUDA_POOL_BLOCKS - 1];
}

void cuda_pool_release(struct cuda_pool *pool)
{
    for (int i = 0; i < CUDA_POOL_BLOCKS; i++)
        release_block(&pool->blocks[i]);
}
