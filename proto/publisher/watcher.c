/* The thread that waits for the GPU on the caller's behalf. Each step starts and ends with the
 * stream locked, and waits with it unlocked. */
#include <stdlib.h>

#include "driver.h"
#include "stream.h"

enum {
    SPIN_US = 250,
    PROMPT_US = 600,
    TIGHT_LOOP_US = 200,
    READBACK_INTERVAL_MS = 20,
    READBACK_LINGER_MS = 1000
};

static void free_retired(farglass_stream *stream)
{
    struct memory *memory = stream->retired;
    stream->retired = memory->next;
    pthread_mutex_unlock(&stream->lock);
    memory_destroy(memory);
    pthread_mutex_lock(&stream->lock);
}

static void finish(farglass_stream *stream, struct queued_frame *frame, bool ok)
{
    static atomic_flag has_complained = ATOMIC_FLAG_INIT;
    if (!ok && !atomic_flag_test_and_set(&has_complained))
        say("%s: a frame was lost: %s", stream->name, farglass_error());
    frame->is_spoiled |= !ok;
    frames_mark_ready(stream, frame);
    link_flush(stream);
}

static bool download(farglass_stream *stream, struct region from, struct region to, size_t bytes)
{
    struct gpu_event *event = gpu_event_take(stream, from.memory->context);
    bool ok = event &&
              memory_download(from.memory, from.offset, region_data(to), bytes, event->handle) &&
              gpu_event_wait(event, 0);
    pthread_mutex_lock(&stream->lock);
    gpu_event_release(stream, event);
    pthread_mutex_unlock(&stream->lock);
    return ok;
}

static void stage(farglass_stream *stream, struct queued_frame *frame)
{
    struct region *region = &frame->regions[WIRE_BY_GPU], host = {0};
    struct region_request request = {.bytes = frame->wire.regions[WIRE_BY_GPU].bytes,
                                     .context = frame->context,
                                     .must_be_on_host = true};
    frame->state = FRAME_STAGING;
    pthread_mutex_unlock(&stream->lock);
    if (CUDA(cuCtxSetCurrent, request.context))
        host = pool_take(stream, &frame->target->staging_pool, request);
    bool ok = host.memory && download(stream, *region, host, request.bytes);
    pthread_mutex_lock(&stream->lock);
    region_release(region);
    *region = host;
    finish(stream, frame, ok);
}

/* The shortest sleep lasts longer than an idle GPU takes to copy. So a wait spins at first, for as
 * long as copies end promptly. In a tight loop it does not: that would only keep the caller waiting
 * for the driver's lock. */
struct last_wait {
    bool was_prompt;
    int64_t ended_at;
};

/* Meanwhile the caller may begin to overwrite the frame. */
static void await_oldest_copy(farglass_stream *stream, struct last_wait *last)
{
    struct frame_copy *copy = STAILQ_FIRST(&stream->frames.copies);
    pthread_mutex_unlock(&stream->lock);
    int64_t start = microseconds_now();
    bool spins = last->was_prompt && start > last->ended_at + TIGHT_LOOP_US;
    bool ok = gpu_event_wait(copy->written, spins ? SPIN_US : 0);
    last->ended_at = microseconds_now();
    last->was_prompt = last->ended_at < start + PROMPT_US;
    pthread_mutex_lock(&stream->lock);
    STAILQ_REMOVE_HEAD(&stream->frames.copies, in_queue);
    struct queued_frame *frame = copy->frame;
    if (frame->last_copy == copy) {
        frame->last_copy = NULL;
        if (frame->state == FRAME_COPYING)
            finish(stream, frame, ok);
    }
    gpu_event_release(stream, copy->written);
    free(copy);
}

/* Samples are in no hurry. While a program plots, this thread looks for them now and then, which
 * spares each plot() the cost of waking it. */
static void await_work(farglass_stream *stream)
{
    int64_t now = microseconds_now();
    if (!samples_are_copying(&stream->samples) &&
        now > stream->samples.readback_at + READBACK_LINGER_MS * MILLISECOND) {
        stream->is_watcher_asleep = true;
        pthread_cond_wait(&stream->work, &stream->lock);
        stream->is_watcher_asleep = false;
        return;
    }
    struct timespec until = time_at(now + READBACK_INTERVAL_MS * MILLISECOND);
    pthread_cond_timedwait(&stream->work, &stream->lock, &until);
}

static void *watch(void *context)
{
    farglass_stream *stream = context;
    /* Otherwise a wait here would spoil any graph that the program is capturing. */
    int mode = CUDA_CAPTURE_RELAXED;
    if (!CUDA(cuThreadExchangeStreamCaptureMode, &mode))
        say("%s", farglass_error());
    struct last_wait last_wait = {0};
    pthread_mutex_lock(&stream->lock);
    while (!stream->is_stopping) {
        samples_collect(stream);
        struct queued_frame *frame;
        if (stream->retired)
            free_retired(stream);
        else if ((frame = frames_to_stage(stream)))
            stage(stream, frame);
        else if (!STAILQ_EMPTY(&stream->frames.copies))
            await_oldest_copy(stream, &last_wait);
        else if (!stream->is_stopping)
            await_work(stream);
    }
    frames_clear(stream);
    for (int i = 0; i < MOST_DEVICES; i++)
        pool_clear(stream, &stream->samples.pools[i]);
    gpu_event_destroy_spares(stream);
    while (stream->retired)
        free_retired(stream);
    pthread_mutex_unlock(&stream->lock);
    return NULL;
}

int watcher_prepare(farglass_stream *stream, void *cuda_stream)
{
    int capture = 0;
    if (!CUDA(cuStreamIsCapturing, cuda_stream, &capture))
        return FARGLASS_ERROR_CUDA;
    if (capture)
        return fail(FARGLASS_ERROR_ARGUMENT, "a frame or a sample cannot be part of a CUDA graph: "
                                             "show it after launching the graph");
    if (!stream->has_watcher) {
        stream->has_watcher = thread_start(&stream->watcher, watch, stream);
        process_deliver_first(); /* while the CUDA runtime is still there */
    }
    return stream->has_watcher ? FARGLASS_OK : FARGLASS_ERROR_MEMORY;
}
