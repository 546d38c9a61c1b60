/* The threads that work through the streams. */
#include <string.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/workers.h"
#include "stream/engine_private.h"

_Static_assert((int)LOADER_COUNT <= JOURNAL_MAX_LOADERS, "each loader has its own suspects");

static void wake_loaders(void *context)
{
    struct engine *engine = context;
    for (int i = 0; i < LOADER_COUNT; i++)
        bell_ring(&engine->loaders[i].bell);
}

/* Returns when to look again. */
static int64_t load_streams(struct engine *engine)
{
    int64_t next = NEVER;
    struct stream **streams = engine_list(engine);
    for (struct stream **stream = streams; *stream && !engine->is_stopping; stream++) {
        int64_t poll_at = stream_poll_files(*stream);
        next = MIN(next, poll_at);
        if (stream_load(*stream))
            next = 0;
    }
    stream_list_free(streams);
    return next;
}

static void *run_loader(void *context)
{
    struct loader *loader = context;
    struct engine *engine = loader->engine;
    struct error error;
    if (!gpu_attach_thread(engine->common.gpu, &error)) {
        log_error("cannot prepare a thread for compiling: %s", error.message);
        abort();
    }
    journal_enrol_loader((int)(loader - engine->loaders));
    while (!engine->is_stopping)
        bell_wait(&loader->bell, load_streams(engine));
    gpu_detach_thread(engine->common.gpu);
    return NULL;
}

static void note_turn(struct engine *engine, int64_t start)
{
    engine->turn_started_at = start;
    journal_note_turn(start);
}

/* It lies on the stack of the thread that waits for it. */
struct call {
    void (*run)(void *context);
    void *context;
    struct bell done;
    struct call *next;
};

bool engine_call(struct engine *engine, void (*run)(void *context), void *context)
{
    if (pthread_equal(pthread_self(), engine->render_thread)) {
        run(context);
        return true;
    }
    struct call call = {run, context, BELL_INITIALIZER};
    pthread_mutex_lock(&engine->lock);
    bool is_taken = !engine->refuses_calls;
    if (is_taken) {
        call.next = engine->calls;
        engine->calls = &call;
        bell_ring(&engine->render_bell);
    }
    pthread_mutex_unlock(&engine->lock);
    if (is_taken)
        bell_wait(&call.done, NEVER);
    return is_taken;
}

static void serve_calls(struct engine *engine, bool is_last_time)
{
    pthread_mutex_lock(&engine->lock);
    struct call *call = engine->calls;
    engine->calls = NULL;
    engine->refuses_calls = is_last_time;
    pthread_mutex_unlock(&engine->lock);
    for (struct call *next; call; call = next) {
        next = call->next;
        note_turn(engine, clock_now());
        call->run(call->context);
        note_turn(engine, 0);
        bell_ring(&call->done);
    }
}

/* The streams whose turn it is. */
struct batch {
    struct stream **streams;
    struct image **outputs;
    int count;
};

/* Returns when the next stream is due. */
static int64_t begin_turns(struct engine *engine, struct batch *batch)
{
    pthread_mutex_lock(&engine->lock);
    int count = engine->stream_count;
    memcpy(batch->streams, engine->streams, count * sizeof *batch->streams);
    pthread_mutex_unlock(&engine->lock);

    int64_t next = NEVER;
    batch->count = 0;
    for (int i = 0; i < count; i++) {
        struct stream *stream = batch->streams[i];
        stream_adopt(stream);
        stream_collect_frames(stream);
        int64_t due = stream_due(stream), now = clock_now();
        if (due > now) {
            stream_free_idle(stream);
            int64_t tells_at = stream_tell_history(stream, now);
            due = MIN(due, tells_at);
        } else {
            note_turn(engine, now);
            if (stream_begin_turn(stream, now, &batch->outputs[batch->count]))
                batch->streams[batch->count++] = stream;
            else
                due = stream_review_wait(stream, now);
        }
        next = MIN(next, due);
    }
    return next;
}

/* Beside a busy process, each wait for the GPU and each change from GL to CUDA costs a time slice.
 * So all streams' passes are queued first, then all their pictures, and there is one wait. */
static int64_t render_streams(struct engine *engine, struct batch *batch, enum haste haste)
{
    int64_t next = begin_turns(engine, batch);
    struct error error;
    if (!image_map_all(batch->outputs, batch->count, &error))
        log_debug("each stream must map its own textures: %s", error.message);
    for (int i = 0; i < batch->count; i++)
        stream_continue_turn(batch->streams[i]);
    bool ok = batch->count == 0 || gpu_wait_with(engine->common.gpu, haste, &error);
    if (!ok)
        journal_abandon(&error);
    journal_acquit();
    for (int i = 0; i < batch->count; i++)
        stream_end_turn(batch->streams[i], ok ? NULL : &error);
    gpu_start_backups(engine->common.gpu);
    note_turn(engine, 0);
    return next;
}

static bool start_thread(pthread_t *thread, void *(*run)(void *), void *context,
                         struct error *error)
{
    int result = pthread_create(thread, NULL, run, context);
    return result == 0 || FAIL(error, ERROR_SYSTEM, "cannot start a thread: %s", strerror(result));
}

static bool start_up(struct engine *engine, struct error *error)
{
    struct engine_common *common = &engine->common;
    if (!(common->gpu = gpu_open(&common->options.gpu, error)) ||
        !video_start(common->gpu, common->options.video, error))
        return false;
    for (struct loader *loader = engine->loaders; loader < engine->loaders + LOADER_COUNT; loader++)
        if (!(loader->is_running = start_thread(&loader->thread, run_loader, loader, error)))
            return false;
    return true;
}

static void *await_workers(void *context)
{
    struct engine *engine = context;
    workers_drain();
    engine->are_workers_idle = true;
    bell_ring(&engine->render_bell);
    return NULL;
}

/* A worker may be in engine_call(), so this thread goes on serving while another waits for them. */
static void drain_workers(struct engine *engine)
{
    pthread_t waiter;
    struct error error;
    bool has_waiter = start_thread(&waiter, await_workers, engine, &error);
    while (has_waiter && !engine->are_workers_idle) {
        serve_calls(engine, false);
        bell_wait(&engine->render_bell, NEVER);
    }
    serve_calls(engine, true);
    if (has_waiter)
        pthread_join(waiter, NULL);
    workers_drain();
}

static void close_streams(struct stream **streams, int count)
{
    const struct error stopping = {ERROR_UNAVAILABLE, "the server is stopping"};
    for (int i = 0; i < count; i++)
        stream_refuse_requests(streams[i], &stopping);
    workers_drain();
    for (int i = 0; i < count; i++) {
        stream_close(streams[i]);
        stream_unref(streams[i]);
    }
}

static void shut_down(struct engine *engine)
{
    struct engine_common *common = &engine->common;
    wake_loaders(engine);
    for (int i = 0; i < LOADER_COUNT; i++)
        if (engine->loaders[i].is_running)
            pthread_join(engine->loaders[i].thread, NULL);
    drain_workers(engine);
    close_streams(engine->streams, engine->stream_count);
    close_streams(engine->removed, engine->removed_count);
    if (common->gpu && common->options.on_stop.wake)
        waker_wake(common->options.on_stop);
    gpu_close(common->gpu);
}

static void *run_renderer(void *context)
{
    struct engine *engine = context;
    int most = engine->common.options.max_streams;
    struct batch batch = {memory_zeroed(most, sizeof *batch.streams),
                          memory_zeroed(most, sizeof *batch.outputs)};
    if (!start_up(engine, &engine->start_error))
        engine->is_stopping = true;
    bell_ring(&engine->started);
    /* Nobody is waiting for a frame that only the clock has asked for. */
    for (enum haste haste = HASTE_FULL; !engine->is_stopping;) {
        serve_calls(engine, false);
        int64_t next = render_streams(engine, &batch, haste);
        engine_close_removed(engine);
        haste = bell_wait(&engine->render_bell, next) ? HASTE_NONE : HASTE_FULL;
    }
    free(batch.streams);
    free(batch.outputs);
    shut_down(engine);
    return NULL;
}

struct engine *engine_create(const struct engine_options *options, struct error *error)
{
    struct engine *engine = NEW(struct engine);
    engine->common = (struct engine_common){
        .options = *options,
        .renderer = {bell_ring, &engine->render_bell},
        .loaders = {wake_loaders, engine},
    };
    if (options->max_streams == 0)
        engine->common.options.max_streams = ENGINE_DEFAULT_MAX_STREAMS;
    if (options->max_passes == 0)
        engine->common.options.max_passes = ENGINE_DEFAULT_MAX_PASSES;
    engine->render_bell = engine->started = BELL_INITIALIZER;
    engine->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    for (int i = 0; i < LOADER_COUNT; i++)
        engine->loaders[i] = (struct loader){.engine = engine, .bell = BELL_INITIALIZER};
    engine->streams = memory_zeroed(engine->common.options.max_streams, sizeof *engine->streams);
    if (!start_thread(&engine->render_thread, run_renderer, engine, error)) {
        free(engine->streams);
        free(engine);
        return NULL;
    }
    bell_wait(&engine->started, NEVER);
    if (!engine->is_stopping)
        return engine;
    *error = engine->start_error;
    engine_destroy(engine);
    return NULL;
}

void engine_destroy(struct engine *engine)
{
    engine->is_stopping = true;
    bell_ring(&engine->render_bell);
    pthread_join(engine->render_thread, NULL);
    journal_note_saving();
    recorders_finish();
    free(engine->streams);
    free(engine->removed);
    free(engine);
}

struct gpu *engine_gpu(const struct engine *engine)
{
    return engine->common.gpu;
}

struct waker engine_waker(struct engine *engine)
{
    return engine->common.renderer;
}

bool engine_is_healthy(struct engine *engine)
{
    int64_t started_at = engine->turn_started_at;
    int64_t longest = engine->common.options.longest_healthy_turn;
    return started_at == 0 || longest == 0 || clock_now() - started_at < longest;
}
