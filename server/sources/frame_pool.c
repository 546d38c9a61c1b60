#include "sources/frame_pool.h"

struct blob *frame_pool_take(struct frame_pool *pool, size_t size, struct error *error)
{
    for (int i = 0; i < FRAME_POOL_SIZE; i++)
        if (pool->frames[i] && !blob_is_shared(pool->frames[i]))
            return blob_ref(pool->frames[i]);
    struct blob **oldest = &pool->frames[pool->replaced++ % FRAME_POOL_SIZE];
    blob_unref(*oldest);
    *oldest = blob_create(size, error);
    return blob_ref(*oldest);
}

void frame_pool_clear(struct frame_pool *pool)
{
    for (int i = 0; i < FRAME_POOL_SIZE; i++)
        blob_unref(pool->frames[i]);
    *pool = (struct frame_pool){0};
}
