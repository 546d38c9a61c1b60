/* The thread that waits for the GPU on the caller's behalf. Each step starts and ends with the
 * stream locked, and waits with it unlocked. */
#include "driver.h"
#include "stream.h"

enum { POLL_US = 250, PROMPT_US = 600 };

static void free_retired(farglass_stream *stream)
{
    struct memory *memory = stream->retired;
    stream->retired = memory->next_retired;
    pthread_mutex_unlock(&stream->lock);
    memory_destroy(memory);
    pthread_mutex_lock(&stream->lock);
}

static void finish(farglass_stream *stream, struct slot *slot, bool ok)
{
    static atomic_flag has_complained = ATOMIC_FLAG_INIT;
    if (ok) {
        slots_mark_ready(stream, slot);
        return;
    }
    if (!atomic_flag_test_and_set(&has_complained))
        say("%s: a frame was lost: %s", stream->name, farglass_error());
    slot->state = SLOT_FREE;
    pthread_cond_broadcast(&stream->changed);
}

static void stage(farglass_stream *stream, struct slot *slot)
{
    slot->state = SLOT_STAGING;
    pthread_mutex_unlock(&stream->lock);
    bool fits = slot->by_cpu && slot->by_cpu->size >= slot->frame.bytes;
    struct memory *host = fits ? slot->by_cpu : memory_on_host(slot->by_gpu->size);
    bool ok = host && memory_download(host, slot->by_gpu, slot->frame.bytes);
    pthread_mutex_lock(&stream->lock);
    if (!fits)
        slot_replace(stream, slot, &slot->by_cpu, host);
    slot->filled = host;
    finish(stream, slot, ok);
}

static struct slot *oldest_pending(farglass_stream *stream)
{
    struct slot *oldest = NULL;
    for (struct slot *slot = stream->slots; slot < stream->slots + WIRE_SLOTS; slot++)
        if (slot->by_gpu && slot->by_gpu->pending &&
            (!oldest || slot->by_gpu->pending < oldest->by_gpu->pending))
            oldest = slot;
    return oldest;
}

/* The GPU's interrupt takes as long to wake a thread as an idle GPU takes to copy. So this polls at
 * first, for as long as copies end promptly. */
static bool await_memory(struct memory *memory, bool *is_prompt)
{
    int64_t start = microseconds_now();
    while (*is_prompt && !memory_is_idle(memory) && microseconds_now() < start + POLL_US)
        continue;
    bool ok = memory_wait(memory);
    *is_prompt = microseconds_now() < start + PROMPT_US;
    return ok;
}

/* Meanwhile the caller may put a newer frame in the slot, which then needs a wait of its own. */
static void await_copy(farglass_stream *stream, struct slot *slot, bool *is_prompt)
{
    struct memory *memory = slot->by_gpu;
    uint64_t sequence = memory->pending;
    pthread_mutex_unlock(&stream->lock);
    bool ok = await_memory(memory, is_prompt);
    pthread_mutex_lock(&stream->lock);
    stream->progress.copied = sequence;
    if (memory->pending == sequence)
        memory->pending = 0;
    if (slot->state == SLOT_COPYING && slot->frame.sequence == sequence)
        finish(stream, slot, ok);
}

void *watcher_run(void *context)
{
    farglass_stream *stream = context;
    /* Otherwise a wait here would spoil any graph that the program is capturing. */
    int mode = CUDA_CAPTURE_RELAXED;
    if (!CUDA(cuThreadExchangeStreamCaptureMode, &mode))
        say("%s", farglass_error());
    bool is_prompt = false;
    pthread_mutex_lock(&stream->lock);
    while (!stream->is_stopping) {
        struct slot *slot;
        if (stream->retired)
            free_retired(stream);
        else if ((slot = slots_to_stage(stream)))
            stage(stream, slot);
        else if ((slot = oldest_pending(stream)))
            await_copy(stream, slot, &is_prompt);
        else
            pthread_cond_wait(&stream->work, &stream->lock);
    }
    for (struct slot *slot = stream->slots; slot < stream->slots + WIRE_SLOTS; slot++) {
        slot_replace(stream, slot, &slot->by_gpu, NULL);
        slot_replace(stream, slot, &slot->by_cpu, NULL);
    }
    while (stream->retired)
        free_retired(stream);
    pthread_mutex_unlock(&stream->lock);
    return NULL;
}
