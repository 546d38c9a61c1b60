/* A stream's life, and what any thread may ask of it. */
#include <string.h>

#include "base/log.h"
#include "base/machine.h"
#include "base/memory.h"
#include "stream/stream_private.h"

enum { MAX_REQUESTS = 256 };

static void init_shared(struct shared *shared, const struct engine_options *options,
                        const struct stream_plan *plan, enum feed feed)
{
    controls_init(&shared->controls);
    shared->controls.fixed_width = options->width;
    shared->controls.fixed_height = options->height;
    shared->controls.has_program = shared->controls.has_ended = feed == FEED_PROGRAM;
    shared->controls.is_fed = feed != FEED_FILES;
    shared->assignments = json_deep_copy(plan->assignments);
    TAILQ_INIT(&shared->requests);
    shared->run = (struct run){
        .presses = json_object(), .first_set = json_object(), .defaults = json_object()};
    shared->status.report = json_object();
    shared->status.notices = json_array();
    shared->page = journal_claim(plan->name);
}

/* On the CPU, the default keeps a server with one viewer of a 1080p shader under 200 MB. A
 * program's frames get more, since they cannot be made again. */
static struct history_memory history_memory(const struct engine_common *common, enum feed feed)
{
    size_t given = common->options.history_memory;
    if (given > 0)
        return (struct history_memory){given, given};
    bool has_gpu = gpu_info(common->gpu)->backend == BACKEND_CUDA;
    size_t least = has_gpu ? 1024 << 20 : feed == FEED_PROGRAM ? 256 << 20 : 32 << 20;
    return (struct history_memory){least, MAX(least, machine_memory() / 8)};
}

static void init_rendering(struct stream *stream)
{
    struct rendering *rendering = &stream->rendering;
    const struct engine_common *common = stream->common;
    const struct engine_options *options = &common->options;
    TAILQ_INIT(&rendering->turn.requests);
    rendering->first_notices = json_array();
    rendering->renderer = (struct renderer){
        .gpu = common->gpu,
        .history = {stream->intake, stream->feed, history_memory(common, stream->feed).least,
                    .kind = stream->feed == FEED_FILES ? HISTORY_OF_IMAGES : HISTORY_OF_FRAMES},
        .clock = {.start = options->start_time,
                  .interval = 1 / (options->fps > 0 ? options->fps : 60),
                  .is_fixed = options->is_offline},
    };
}

struct stream *stream_create(struct engine_common *common, const char *name,
                             const struct stream_plan *plan, enum feed feed, struct pass *given)
{
    struct stream *stream = NEW(struct stream);
    stream->references = 1;
    strcpy(stream->name, name);
    strcpy(stream->label, plan->name);
    stream->feed = feed;
    stream->common = common;
    stream->delivery = delivery_create(common->gpu, common->renderer);
    stream->intake = intake_create(common->gpu, common->renderer, history_memory(common, feed));
    stream->curves = curves_create();
    stream->given = given ? instance_adopt(given) : NULL;
    stream->is_lazy = plan->is_lazy || common->options.is_offline;
    stream->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    stream->loading = (struct loading){.entries = json_deep_copy(plan->entries), .is_wanted = true};
    init_shared(&stream->shared, &common->options, plan, feed);
    init_rendering(stream);
    stream_recall(stream);
    controls_build(&stream->shared.controls, NULL, &stream->shared.status.load_error);
    return stream;
}

void stream_refuse_requests(struct stream *stream, const struct error *reason)
{
    struct shared *shared = &stream->shared;
    struct requests refused = TAILQ_HEAD_INITIALIZER(refused);
    pthread_mutex_lock(&stream->lock);
    shared->is_removed = true;
    TAILQ_CONCAT(&refused, &stream->rendering.turn.requests, link);
    TAILQ_CONCAT(&refused, &shared->requests, link);
    pthread_mutex_unlock(&stream->lock);
    requests_refuse(&refused, reason);
}

static void release_shared(struct shared *shared)
{
    controls_release(&shared->controls);
    json_decref(shared->assignments);
    json_decref(shared->run.presses);
    json_decref(shared->run.defaults);
    json_decref(shared->run.first_set);
    json_decref(shared->status.excerpt);
    json_decref(shared->status.notices);
    json_decref(shared->status.report);
    blob_unref(shared->kept.bytes);
    blob_unref(shared->curves.kept.bytes);
    json_decref(shared->recording.notice);
}

static void release_loading(struct loading *loading)
{
    if (loading->loaded) {
        chain_close(loading->loaded->chain);
        json_decref(loading->loaded->excerpt);
        free(loading->loaded);
    }
    json_decref(loading->entries);
    json_decref(loading->stamps);
}

void stream_close(struct stream *stream)
{
    stream_stop_recording(stream);
    curves_unref(stream->curves);
    delivery_destroy(stream->delivery);
    intake_unref(stream->intake);
    release_loading(&stream->loading);
    renderer_release(&stream->rendering.renderer);
    json_decref(stream->rendering.first_values);
    json_decref(stream->rendering.first_notices);
    instance_unref(stream->given);
    release_shared(&stream->shared);
    stream->is_closed = true;
}

struct stream *stream_ref(struct stream *stream)
{
    if (stream)
        stream->references++;
    return stream;
}

/* The engine holds the last reference to a stream that is open. */
void stream_unref(struct stream *stream)
{
    if (!stream)
        return;
    pthread_mutex_lock(&stream->lock);
    int left = --stream->references;
    if (left == 1 && stream->shared.is_removed && !stream->is_closed)
        waker_wake(stream->common->renderer);
    pthread_mutex_unlock(&stream->lock);
    if (left == 0)
        free(stream);
}

const char *stream_name(const struct stream *stream)
{
    return stream->name;
}

const char *stream_label(const struct stream *stream)
{
    return stream->label;
}

struct delivery *stream_delivery(const struct stream *stream)
{
    return stream->delivery;
}

json_t *stream_files(struct stream *stream)
{
    json_t *paths = json_array(), *stamp;
    const char *path;
    pthread_mutex_lock(&stream->lock);
    json_object_foreach (stream->loading.stamps, path, stamp)
        json_array_append_new(paths, json_string_nocheck(path));
    pthread_mutex_unlock(&stream->lock);
    return paths;
}

bool stream_update(struct stream *stream, struct update update, const void *origin,
                   struct error *error)
{
    struct shared *shared = &stream->shared;
    json_t *values = controls_set(&shared->controls, update, error);
    if (!values)
        return false;
    shared->is_dirty |= !run_expect_picture(stream, values) || shared->controls.holds_frame;
    stream_remember(stream);
    run_note_update(stream, values);
    stream_announce_values(stream, values, origin);
    if (!stream->loading.chain && shared->status.load_error.code) /* no frame will follow */
        stream_announce_error(stream, &shared->status.load_error);
    waker_wake(stream->common->renderer);
    return true;
}

/* A program's next frame may be of another shape, and an update on its way may change the layout.
 */
static bool list_suits_data(const struct stream *stream)
{
    const struct shared *shared = &stream->shared;
    bool is_running = stream->feed == FEED_PROGRAM && !shared->run.ended_at;
    return shared->status.data_shape.width > 0 && !is_running &&
           shared->status.revision == shared->controls.revision;
}

bool stream_set_for(struct stream *stream, const void *viewer, const json_t *params,
                    const void *origin, struct error *error)
{
    struct shared *shared = &stream->shared;
    pthread_mutex_lock(&stream->lock);
    struct update update = {params, SET_BY_USER, viewer, list_suits_data(stream)};
    bool ok = stream_update(stream, update, origin, error);
    if (ok && json_object_get(params, "input.pressed"))
        shared->pointer_holder = viewer;
    if (ok && json_object_get(params, "input.keys"))
        shared->keys_holder = viewer;
    pthread_mutex_unlock(&stream->lock);
    return ok;
}

bool stream_set(struct stream *stream, const json_t *params, const void *origin,
                struct error *error)
{
    return stream_set_for(stream, NULL, params, origin, error);
}

void stream_leave(struct stream *stream, const void *viewer)
{
    struct shared *shared = &stream->shared;
    json_t *released = json_object();
    struct error error;
    pthread_mutex_lock(&stream->lock);
    if (shared->pointer_holder == viewer && controls_own(&shared->controls, OWN_PRESSED)->number[0])
        json_object_set_new(released, "input.pressed", json_false());
    if (shared->keys_holder == viewer && controls_own(&shared->controls, OWN_KEYS)->text[0])
        json_object_set_new(released, "input.keys", json_string(""));
    if (json_object_size(released) > 0 &&
        !stream_update(stream, (struct update){released}, NULL, &error))
        log_warn("%s: cannot release a viewer's keys: %s", stream->name, error.message);
    if (controls_release_size(&shared->controls, viewer)) {
        shared->is_dirty = true;
        stream_announce_values(stream, controls_take_news(&shared->controls), NULL);
        waker_wake(stream->common->renderer);
    }
    pthread_mutex_unlock(&stream->lock);
    json_decref(released);
}

bool stream_relist(struct stream *stream, struct error *error)
{
    if (!controls_build(&stream->shared.controls, stream->loading.chain, error))
        return false;
    stream_announce_list(stream);
    return true;
}

void stream_queue(struct stream *stream, struct request *request)
{
    struct shared *shared = &stream->shared;
    struct error error = {ERROR_NONE};
    pthread_mutex_lock(&stream->lock);
    if (shared->is_removed) {
        error_set(&error, ERROR_NOT_FOUND, "the stream %s was removed", stream->name);
    } else if (shared->request_count == MAX_REQUESTS) {
        error_set(&error, ERROR_BUSY, "%d requests are waiting for this stream; try again later",
                  MAX_REQUESTS);
    } else {
        shared->request_count++;
        TAILQ_INSERT_TAIL(&shared->requests, request, link);
        waker_wake(stream->common->renderer);
    }
    pthread_mutex_unlock(&stream->lock);
    if (error.code)
        request_refuse(request, &error);
}

void stream_await_load(struct stream *stream, struct reply reply)
{
    stream_queue(stream, request_create(REQUEST_LOADED, reply));
}

void stream_await_frame(struct stream *stream, struct reply reply)
{
    stream_queue(stream, request_create(REQUEST_FRAME, reply));
}

/* Most streams' lists never change, and those are answered even while rendering hangs. */
void stream_await_params(struct stream *stream, struct reply reply)
{
    struct request *request = request_create(REQUEST_PARAMS, reply);
    pthread_mutex_lock(&stream->lock);
    bool may_change = stream->loading.chain && stream->loading.chain->depends_on_data;
    pthread_mutex_unlock(&stream->lock);
    if (may_change)
        stream_queue(stream, request);
    else
        request_answer(request, stream_values(stream));
}

void stream_inspect(struct stream *stream, const struct inspection *inspection)
{
    struct request *request = request_create(REQUEST_INSPECTION, (struct reply){0});
    request->inspection = *inspection;
    stream_queue(stream, request);
}
