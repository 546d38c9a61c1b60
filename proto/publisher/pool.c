#include "pool.h"

#include <unistd.h>

#include "stream.h"

enum {
    REGION_ALIGNMENT = 256,
    LEAST_BYTES = 2 << 20, /* a GPU's page */
    SPARE_BYTES = 8 << 20,
    MOST_SHARED_BYTES = 4 * SPARE_BYTES,
};

static void retire(farglass_stream *stream, struct memory *memory)
{
    frames_withdraw_memory(stream, memory);
    if (!memory->context) {
        memory_destroy(memory);
        return;
    }
    memory->next = stream->retired; /* freeing it may wait for the GPU */
    stream->retired = memory;
    pthread_cond_signal(&stream->work);
}

/* One large frame must not keep its memory for the rest of the run. */
static bool suits(const struct memory *memory, const struct region_request *request)
{
    return memory->size >= request->bytes && memory->size / 4 <= request->bytes + SPARE_BYTES &&
           memory->context == request->context;
}

/* Also lets go of the idle memories that no longer suit. `*total` is the size of the rest. */
static struct memory *find_room(farglass_stream *stream, struct pool *pool,
                                const struct region_request *request, size_t *total)
{
    struct memory *found = NULL;
    for (struct memory **place = &pool->memories, *memory; (memory = *place);) {
        if (!memory->users && !suits(memory, request)) {
            *place = memory->next;
            retire(stream, memory);
            continue;
        }
        if (suits(memory, request) && memory->size - memory->used >= request->bytes)
            found = memory;
        *total += memory->size;
        place = &memory->next;
    }
    return found;
}

static struct memory *create(const struct region_request *request, size_t size)
{
    if (!request->context)
        return memory_on_host(size);
    return request->must_be_on_host ? memory_pinned(request->context, size)
                                    : memory_for_gpu(request->context, request->device, size);
}

static size_t align(size_t size)
{
    return (size + REGION_ALIGNMENT - 1) / REGION_ALIGNMENT * REGION_ALIGNMENT;
}

static struct region cut(struct memory *memory, size_t size)
{
    struct region region = {memory, memory->used, MIN(size, memory->size - memory->used)};
    memory->used += region.size;
    memory->users++;
    return region;
}

struct region pool_take(farglass_stream *stream, struct pool *pool, struct region_request request)
{
    pthread_mutex_lock(&stream->lock);
    /* What has grown may go on growing. */
    bool grows = pool->last_bytes && pool->last_bytes < request.bytes;
    size_t size = align(request.bytes + (grows ? request.bytes / 4 : 0)), total = 0;
    pool->last_bytes = request.bytes;
    struct memory *memory = find_room(stream, pool, &request, &total);
    if (!memory) {
        pthread_mutex_unlock(&stream->lock);
        memory =
            create(&request, MAX(MAX(size, LEAST_BYTES), align(MIN(total / 4, MOST_SHARED_BYTES))));
        if (!memory)
            return (struct region){0};
        pthread_mutex_lock(&stream->lock);
        memory->next = pool->memories;
        pool->memories = memory;
    }
    struct region region = cut(memory, size);
    if (request.context && !request.must_be_on_host && !memory->is_on_gpu)
        stream_say_once(stream, "frames go through host memory, because the GPU has too little "
                                "free; show() holds its CUDA stream for longer");
    pthread_mutex_unlock(&stream->lock);
    return region;
}

void region_release(struct region *region)
{
    if (region->memory && --region->memory->users == 0)
        region->memory->used = 0;
    *region = (struct region){0};
}

void pool_clear(farglass_stream *stream, struct pool *pool)
{
    while (pool->memories) {
        struct memory *memory = pool->memories;
        pool->memories = memory->next;
        retire(stream, memory);
    }
    pool->last_bytes = 0;
}

void pool_close_descriptors(const struct pool *pool)
{
    for (const struct memory *memory = pool->memories; memory; memory = memory->next)
        close(memory->fd);
}
