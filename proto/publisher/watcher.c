/* The thread that waits for the GPU on the caller's behalf. Each step starts and ends with the
 * stream locked, and waits with it unlocked. */
#include "driver.h"
#include "stream.h"

enum { POLL_US = 250, PROMPT_US = 600, READBACK_INTERVAL_MS = 20, READBACK_LINGER_MS = 1000 };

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

static void stage(farglass_stream *stream, struct queued_frame *frame)
{
    struct region *region = &frame->regions[WIRE_BY_GPU], host = {0};
    struct region_request request = {.bytes = frame->wire.regions[WIRE_BY_GPU].bytes,
                                     .context = frame->written->context,
                                     .must_be_on_host = true};
    frame->state = FRAME_STAGING;
    pthread_mutex_unlock(&stream->lock);
    if (CUDA(cuCtxSetCurrent, request.context))
        host = pool_take(stream, &frame->target->staging_pool, request);
    bool ok = host.memory &&
              memory_download(region->memory, region->offset, region_data(host), request.bytes,
                              frame->written->handle) &&
              gpu_event_wait(frame->written);
    pthread_mutex_lock(&stream->lock);
    region_release(region);
    *region = host;
    finish(stream, frame, ok);
}

static struct queued_frame *oldest_copying(farglass_stream *stream)
{
    struct queued_frame *frame = TAILQ_FIRST(&stream->frames.copying);
    return frame && frame->state == FRAME_WRITING ? TAILQ_NEXT(frame, in_copies) : frame;
}

/* The GPU's interrupt takes as long to wake a thread as an idle GPU takes to copy. So this polls at
 * first, for as long as copies end promptly. */
static bool await_event(const struct gpu_event *event, bool *is_prompt)
{
    int64_t start = microseconds_now();
    while (*is_prompt && !gpu_event_has_passed(event) && microseconds_now() < start + POLL_US)
        continue;
    bool ok = gpu_event_wait(event);
    *is_prompt = microseconds_now() < start + PROMPT_US;
    return ok;
}

/* Meanwhile the caller may overwrite the frame, which then needs a wait of its own. */
static void await_copy(farglass_stream *stream, struct queued_frame *frame, bool *is_prompt)
{
    uint64_t sequence = frame->wire.sequence;
    const struct gpu_event *event = frame->written;
    pthread_mutex_unlock(&stream->lock);
    bool ok = await_event(event, is_prompt);
    pthread_mutex_lock(&stream->lock);
    frame->first_sequence = sequence + 1;
    if (frame->state == FRAME_COPYING && frame->wire.sequence == sequence) {
        TAILQ_REMOVE(&stream->frames.copying, frame, in_copies);
        finish(stream, frame, ok);
    }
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
    bool is_prompt = false;
    pthread_mutex_lock(&stream->lock);
    while (!stream->is_stopping) {
        samples_collect(stream);
        struct queued_frame *frame;
        if (stream->retired)
            free_retired(stream);
        else if ((frame = frames_to_stage(stream)))
            stage(stream, frame);
        else if ((frame = oldest_copying(stream)))
            await_copy(stream, frame, &is_prompt);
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
