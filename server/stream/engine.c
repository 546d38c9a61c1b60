/* The list of streams, and the threads that work through it. */
#include "stream/engine.h"

#include <string.h>

#include "base/bell.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/workers.h"
#include "graph/journal.h"
#include "sources/posted.h"
#include "sources/source.h"
#include "stream/state.h"

enum { LOADER_COUNT = 2 };
_Static_assert((int)LOADER_COUNT <= JOURNAL_MAX_LOADERS, "each loader has its own suspects");

/* With one viewer at 1080p, the CPU back end's default keeps the server under 200 MB. */
enum { CUDA_HISTORY_MEMORY = 1024 << 20, CPU_HISTORY_MEMORY = 32 << 20 };

struct loader {
    struct engine *engine;
    pthread_t thread;
    bool is_running;
    struct bell bell;
};

struct engine {
    struct host host;
    pthread_t render_thread;
    struct bell render_bell, started;
    struct error start_error;
    struct loader loaders[LOADER_COUNT];
    atomic_bool is_stopping;
    _Atomic int64_t turn_started_at; /* 0 between turns */

    pthread_mutex_t adding;
    struct stream **streams; /* only ever appended to, so readers need no lock */
    atomic_int stream_count;
};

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
    for (int i = 0; i < engine->stream_count && !engine->is_stopping; i++) {
        struct stream *stream = engine->streams[i];
        int64_t poll_at = stream_poll_files(stream);
        next = MIN(next, poll_at);
        if (stream_load(stream))
            next = 0;
    }
    return next;
}

static void *run_loader(void *context)
{
    struct loader *loader = context;
    struct engine *engine = loader->engine;
    struct error error;
    if (!gpu_attach_thread(engine->host.gpu, &error)) {
        log_error("cannot prepare a thread for compiling: %s", error.message);
        abort();
    }
    journal_enrol_loader((int)(loader - engine->loaders));
    while (!engine->is_stopping)
        bell_wait(&loader->bell, load_streams(engine));
    gpu_detach_thread(engine->host.gpu);
    return NULL;
}

static void note_turn(struct engine *engine, int64_t start)
{
    engine->turn_started_at = start;
    journal_note_turn(start);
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
    int64_t next = NEVER;
    batch->count = 0;
    for (int i = 0; i < engine->stream_count; i++) {
        struct stream *stream = engine->streams[i];
        stream_adopt(stream);
        int64_t due = stream_due(stream), now = clock_now();
        next = MIN(next, due);
        if (due > now)
            continue;
        note_turn(engine, now);
        batch->outputs[batch->count] = stream_begin_turn(stream, now);
        batch->streams[batch->count++] = stream;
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
    bool ok = batch->count == 0 || gpu_wait_with(engine->host.gpu, haste, &error);
    if (!ok)
        journal_abandon(&error);
    journal_acquit();
    for (int i = 0; i < batch->count; i++)
        stream_end_turn(batch->streams[i], ok ? NULL : &error);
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
    struct host *host = &engine->host;
    if (!(host->gpu = gpu_open(&host->options.gpu, error)))
        return false;
    if (host->options.history_memory == 0)
        host->options.history_memory =
            gpu_info(host->gpu)->backend == BACKEND_CUDA ? CUDA_HISTORY_MEMORY : CPU_HISTORY_MEMORY;
    for (struct loader *loader = engine->loaders; loader < engine->loaders + LOADER_COUNT; loader++)
        if (!(loader->is_running = start_thread(&loader->thread, run_loader, loader, error)))
            return false;
    return true;
}

static void shut_down(struct engine *engine)
{
    struct host *host = &engine->host;
    wake_loaders(engine);
    for (int i = 0; i < LOADER_COUNT; i++)
        if (engine->loaders[i].is_running)
            pthread_join(engine->loaders[i].thread, NULL);
    workers_drain();
    for (int i = 0; i < engine->stream_count; i++)
        stream_destroy(engine->streams[i]);
    if (host->tools.jpeg)
        jpeg_encoder_destroy(host->tools.jpeg);
    if (host->gpu)
        gpu_buffer_free(host->gpu, &host->tools.probed);
    gpu_close(host->gpu);
}

static void *run_renderer(void *context)
{
    struct engine *engine = context;
    int most = engine->host.options.max_streams;
    struct batch batch = {memory_zeroed(most, sizeof *batch.streams),
                          memory_zeroed(most, sizeof *batch.outputs)};
    if (!start_up(engine, &engine->start_error))
        engine->is_stopping = true;
    bell_ring(&engine->started);
    /* Nobody is waiting for a frame that only the clock has asked for. */
    for (enum haste haste = HASTE_FULL; !engine->is_stopping;) {
        int64_t next = render_streams(engine, &batch, haste);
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
    engine->host = (struct host){
        .options = *options,
        .renderer = {bell_ring, &engine->render_bell},
        .loaders = {wake_loaders, engine},
        .tools = {.fixed_width = options->width, .fixed_height = options->height},
    };
    if (options->max_streams == 0)
        engine->host.options.max_streams = ENGINE_DEFAULT_MAX_STREAMS;
    if (options->max_passes == 0)
        engine->host.options.max_passes = ENGINE_DEFAULT_MAX_PASSES;
    engine->render_bell = engine->started = BELL_INITIALIZER;
    engine->adding = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    for (int i = 0; i < LOADER_COUNT; i++)
        engine->loaders[i] = (struct loader){.engine = engine, .bell = BELL_INITIALIZER};
    if (!start_thread(&engine->render_thread, run_renderer, engine, error)) {
        free(engine);
        return NULL;
    }
    engine->streams = memory_zeroed(engine->host.options.max_streams, sizeof *engine->streams);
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
    free(engine->streams);
    free(engine);
}

struct gpu *engine_gpu(const struct engine *engine)
{
    return engine->host.gpu;
}

struct waker engine_waker(struct engine *engine)
{
    return engine->host.renderer;
}

bool engine_is_healthy(struct engine *engine)
{
    int64_t started_at = engine->turn_started_at;
    int64_t longest = engine->host.options.longest_healthy_turn;
    return started_at == 0 || longest == 0 || clock_now() - started_at < longest;
}

struct stream *engine_stream(struct engine *engine, int index)
{
    return index < engine->stream_count ? engine->streams[index] : NULL;
}

struct stream *engine_find(struct engine *engine, const char *name)
{
    for (int i = 0; i < engine->stream_count; i++)
        if (strcmp(engine->streams[i]->name, name) == 0)
            return engine->streams[i];
    return NULL;
}

/* With `adding` held. Takes `given`, which may be NULL, over. */
static struct stream *append(struct engine *engine, const struct stream_plan *plan,
                             struct pass *given, struct error *error)
{
    int limit = engine->host.options.max_streams;
    if (!name_is_valid(plan->name)) {
        error_set(error, ERROR_BAD_REQUEST, "a stream's name is 1 to 64 of A-Z a-z 0-9 _ -");
    } else if (engine_find(engine, plan->name)) {
        error_set(error, ERROR_CONFLICT, "the name %s belongs to another source", plan->name);
    } else if (engine->stream_count == limit) {
        error_set(error, ERROR_LIMIT, "there are %d streams already; raise --max-streams", limit);
    } else {
        struct stream *stream = stream_create(&engine->host, plan, given);
        engine->streams[engine->stream_count] = stream;
        engine->stream_count++;
        wake_loaders(engine);
        return stream;
    }
    pass_close(given);
    return NULL;
}

struct stream *engine_add(struct engine *engine, const struct stream_plan *plan,
                          struct error *error)
{
    char name[NAME_SIZE];
    struct stream_plan named = *plan;
    pthread_mutex_lock(&engine->adding);
    for (int number = 2; engine_find(engine, named.name); number++) {
        name_with_number(name, plan->name, number);
        named.name = name;
    }
    struct stream *stream = append(engine, &named, NULL, error);
    pthread_mutex_unlock(&engine->adding);
    return stream;
}

struct stream *engine_publish(struct engine *engine, const char *name, struct pass *source,
                              const json_t *passes, const json_t *memento, struct error *error)
{
    json_t *entries = scene_entries(passes);
    struct stream_plan plan = {.name = name, .entries = entries, .memento = memento};
    pthread_mutex_lock(&engine->adding);
    struct stream *stream = append(engine, &plan, source, error);
    pthread_mutex_unlock(&engine->adding);
    json_decref(entries);
    return stream;
}

struct post {
    struct engine *engine;
    char name[NAME_SIZE + 1]; /* so that a name which is too long stays too long */
    struct blob *file;
    struct request *request;
};

static struct stream *find_or_add_posted(struct engine *engine, const char *name,
                                         struct error *error)
{
    pthread_mutex_lock(&engine->adding);
    struct stream *stream = engine_find(engine, name);
    if (!stream || !stream->given || !posted_is(stream->given->pass))
        stream = append(engine, &(struct stream_plan){.name = name, .is_lazy = true},
                        posted_create(), error);
    pthread_mutex_unlock(&engine->adding);
    return stream;
}

static void decode_post(void *context)
{
    struct post *post = context;
    struct request *request = post->request;
    struct error error;
    struct stream *stream = NULL;
    if (source_decode(post->file, &request->bitmap, &request->meaning, &error))
        stream = find_or_add_posted(post->engine, post->name, &error);
    blob_unref(post->file);
    free(post);
    if (stream)
        stream_queue(stream, request);
    else
        request_answer(request, (struct answer){.error = &error});
}

void engine_post(struct engine *engine, const char *name, struct blob *file, struct reply reply)
{
    struct post *post = NEW(struct post);
    *post = (struct post){
        .engine = engine, .file = blob_ref(file), .request = request_create(REQUEST_POST, reply)};
    text_print(post->name, sizeof post->name, "%s", name);
    workers_post(decode_post, post);
}
