#include "gpu/block.h"

#include "base/memory.h"
#include "gpu/cuda_backup.h"

/* A constant in a build without CUDA, which lets the compiler drop the calls that it guards. */
#define HAS_DEVICE(gpu) (FARGLASS_CUDA && (gpu)->cuda)

/* Frames that are thinned out make the others come and go unevenly, so more backups are kept. */
enum { POOL_SIZE = 2, POOL_BACKUPS = 4 };

struct block_pool {
    int references;
    bool is_closed;
    struct blob *memory[POOL_SIZE];
    struct cuda_backup *backups[POOL_BACKUPS];
    int backup_count;
};

struct block {
    struct gpu *gpu;
    int holders, users;      /* users are the holders that have not parked it */
    struct block_pool *pool; /* NULL if it is borrowed */
    size_t size;
    struct blob *bytes; /* NULL while it is parked */
    /* A block with either kind of host copy is never written again. */
    struct cuda_backup *backup;
    struct blob *pageable;
};

static void pool_release(struct block_pool *pool)
{
    if (pool && --pool->references == 0)
        free(pool);
}

static void destroy_backup(struct cuda_backup **backup)
{
    if (FARGLASS_CUDA)
        cuda_backup_destroy(*backup);
    *backup = NULL;
}

void block_pool_close(struct block_pool **pool)
{
    if (!*pool)
        return;
    for (int i = 0; i < POOL_SIZE; i++) {
        blob_unref((*pool)->memory[i]);
        (*pool)->memory[i] = NULL;
    }
    while ((*pool)->backup_count > 0)
        destroy_backup(&(*pool)->backups[--(*pool)->backup_count]);
    (*pool)->is_closed = true;
    pool_release(*pool);
    *pool = NULL;
}

static bool take_memory(struct block *block, struct error *error)
{
    if (!gpu_memory_claim(block->gpu, block->size, error))
        return false;
    for (struct blob **spare = block->pool->memory; spare < block->pool->memory + POOL_SIZE;
         spare++)
        if (*spare && (*spare)->size == block->size) {
            block->bytes = *spare;
            *spare = NULL;
            return true;
        }
    block->bytes = block->gpu->ops->allocate(block->gpu, block->size, ON_DEVICE, error);
    if (!block->bytes)
        gpu_memory_return(block->gpu, block->size);
    return block->bytes != NULL;
}

static void return_memory(struct block *block)
{
    struct block_pool *pool = block->pool;
    struct blob *unwanted = block->bytes;
    if (pool && !pool->is_closed && !blob_is_shared(block->bytes)) {
        int place = 0;
        while (place < POOL_SIZE - 1 && pool->memory[place])
            place++;
        unwanted = pool->memory[place];
        pool->memory[place] = block->bytes;
    }
    blob_unref(unwanted);
    block->bytes = NULL;
    gpu_memory_return(block->gpu, block->size);
}

static void return_backup(struct block *block)
{
    if (HAS_DEVICE(block->gpu) && block->backup && !block->pool->is_closed &&
        block->pool->backup_count < POOL_BACKUPS &&
        cuda_backup_poll(block->backup, false) == BACKUP_DONE)
        block->pool->backups[block->pool->backup_count++] = block->backup;
    else
        destroy_backup(&block->backup);
}

void block_release(struct block_ref *ref)
{
    struct block *block = ref->block;
    if (!block)
        return;
    block->users -= !ref->is_parked;
    *ref = (struct block_ref){0};
    if (--block->holders > 0)
        return;
    return_backup(block);
    blob_unref(block->pageable);
    if (block->bytes)
        return_memory(block);
    pool_release(block->pool);
    free(block);
}

static void hold(struct block_ref *ref, struct block *block)
{
    block->holders++;
    block->users++;
    block_release(ref);
    ref->block = block;
}

static void hold_new(struct block_ref *ref, struct block made)
{
    struct block *block = NEW(struct block);
    *block = made;
    hold(ref, block);
}

bool block_allocate(struct block_ref *ref, struct gpu *gpu, struct block_pool **pool, size_t size,
                    struct error *error)
{
    if (!*pool) {
        *pool = NEW(struct block_pool);
        (*pool)->references = 1;
    }
    struct block block = {.gpu = gpu, .pool = *pool, .size = size};
    if (!take_memory(&block, error))
        return false;
    (*pool)->references++;
    hold_new(ref, block);
    return true;
}

bool block_borrow(struct block_ref *ref, struct gpu *gpu, struct blob *bytes, size_t counted,
                  struct error *error)
{
    if (!gpu_memory_claim(gpu, counted, error))
        return false;
    hold_new(ref, (struct block){.gpu = gpu, .size = counted, .bytes = blob_ref(bytes)});
    return true;
}

void block_share(struct block_ref *ref, const struct block_ref *other)
{
    hold(ref, other->block);
}

bool block_is_borrowed(const struct block_ref *ref)
{
    return ref->block && !ref->block->pool;
}

bool block_is_writable(const struct block_ref *ref)
{
    const struct block *block = ref->block;
    return block && block->pool && block->holders == 1 && !block->backup && !block->pageable &&
           !blob_is_shared(block->bytes);
}

static bool restore(struct block *block, struct error *error)
{
    const uint8_t *copy = block->pageable          ? block->pageable->data
                          : HAS_DEVICE(block->gpu) ? cuda_backup_data(block->backup)
                                                   : NULL;
    if (!take_memory(block, error))
        return false;
    if (block->gpu->ops->copy(block->gpu, block->bytes->data, copy, block->size, error))
        return true;
    return_memory(block);
    return false;
}

struct blob *block_fetch(struct block_ref *ref, struct error *error)
{
    struct block *block = ref->block;
    if (!block->bytes && !restore(block, error))
        return NULL;
    block->users += ref->is_parked;
    ref->is_parked = false;
    return block->bytes;
}

bool block_back_up(struct block_ref *ref, bool may_start)
{
    struct block *block = ref->block;
    if (block->pageable || !block->bytes || !HAS_DEVICE(block->gpu))
        return true;
    if (block->backup)
        return cuda_backup_poll(block->backup, false) != BACKUP_FAILED;
    if (!may_start || !block->pool || !cuda_backup_admit(block->gpu, block->size))
        return false;
    if (block->pool->backup_count > 0)
        block->backup = block->pool->backups[--block->pool->backup_count];
    if (block->backup && cuda_backup_size(block->backup) != block->size)
        destroy_backup(&block->backup);
    if (!block->backup)
        block->backup = cuda_backup_create(block->gpu, block->size);
    cuda_backup_start(block->backup, block->bytes);
    return true;
}

/* For what may stay parked for days, which should not hold pinned memory. */
static bool copy_to_pageable(struct block *block, struct error *error)
{
    struct gpu *gpu = block->gpu;
    struct blob *copy = blob_create(block->size, error);
    if (copy && gpu->ops->copy(gpu, copy->data, block->bytes->data, block->size, error) &&
        gpu_wait(gpu, error))
        block->pageable = copy;
    else
        blob_unref(copy);
    return block->pageable != NULL;
}

bool block_park(struct block_ref *ref, bool waits, struct error *error)
{
    struct block *block = ref->block;
    if (!block || !HAS_DEVICE(block->gpu) || !block->pool)
        return true;
    block->users -= !ref->is_parked;
    ref->is_parked = true;
    if (block->users > 0 || !block->bytes)
        return true;
    bool has_copy =
        block->pageable || (block->backup && cuda_backup_poll(block->backup, waits) == BACKUP_DONE);
    if (!has_copy && waits && !copy_to_pageable(block, error))
        return false;
    if (has_copy || waits)
        return_memory(block);
    return true;
}
