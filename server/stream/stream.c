/* A stream as any thread sees it. */
#include <string.h>

#include "base/log.h"
#include "base/memory.h"
#include "graph/journal.h"
#include "stream/state.h"

enum { MAX_REQUESTS = 256 };

void stream_remember(struct stream *stream)
{
    json_t *state =
        json_pack("{sO sO? sI}", "chosen", stream->controls.chosen, "assignments",
                  stream->assignments, "revision", (json_int_t)stream->controls.revision);
    journal_remember(stream->name, state);
    json_decref(state);
}

/* After a restart, the stream goes on from where it was. */
static void recall(struct stream *stream)
{
    json_t *state = journal_recall(stream->name);
    if (!state)
        return;
    json_object_update(stream->controls.chosen, json_object_get(state, "chosen"));
    json_decref(stream->assignments);
    stream->assignments = json_incref(json_object_get(state, "assignments"));
    stream->controls.revision = (uint32_t)json_integer_value(json_object_get(state, "revision"));
    json_decref(state);
}

struct stream *stream_create(struct host *host, const struct stream_plan *plan, struct pass *given)
{
    const struct engine_options *options = &host->options;
    struct stream *stream = NEW(struct stream);
    strcpy(stream->name, plan->name);
    stream->host = host;
    stream->delivery = delivery_create(host->gpu, host->renderer);
    stream->given = given ? unit_adopt(given) : NULL;
    stream->is_lazy = plan->is_lazy || options->is_offline;
    stream->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    TAILQ_INIT(&stream->requests);
    stream->entries = json_deep_copy(plan->entries);
    stream->assignments = json_deep_copy(plan->assignments);
    stream->wants_load = true;
    stream->report = json_object();
    stream->controls =
        (struct controls){.chosen = plan->memento ? json_deep_copy(plan->memento) : json_object(),
                          .fixed_width = options->width,
                          .fixed_height = options->height};
    recall(stream);
    controls_build(&stream->controls, NULL, &stream->load_error);
    stream->frame = (struct frame){
        .gpu = host->gpu,
        .history_memory = options->history_memory,
        .timeline = {.start = options->start_time,
                     .interval = 1 / (options->fps > 0 ? options->fps : 60),
                     .is_fixed = options->is_offline},
    };
    return stream;
}

void stream_destroy(struct stream *stream)
{
    stream_adopt(stream);
    stream_refuse_requests(stream, &(struct error){ERROR_UNAVAILABLE, "the server is stopping"});
    delivery_destroy(stream->delivery);
    frame_release(&stream->frame);
    unit_unref(stream->given);
    controls_release(&stream->controls);
    json_decref(stream->entries);
    json_decref(stream->assignments);
    json_decref(stream->stamps);
    json_decref(stream->excerpt);
    json_decref(stream->report);
    free(stream);
}

const char *stream_name(const struct stream *stream)
{
    return stream->name;
}

struct delivery *stream_delivery(const struct stream *stream)
{
    return stream->delivery;
}

/* Waiting for a first frame is no failure. */
static const struct error *current_error(const struct stream *stream)
{
    if (stream->load_error.code)
        return &stream->load_error;
    bool has_failed = stream->run_error.code && stream->run_error.code != ERROR_UNAVAILABLE;
    return has_failed ? &stream->run_error : NULL;
}

static json_t *write_summary(struct stream *stream)
{
    const struct error *error = current_error(stream);
    const struct controls *controls = &stream->controls;
    const double *view = controls->values[param_list_find(&controls->params, "view.size")].number;
    struct shape data = stream->data_shape;
    int width = data.width ? data.width : (int)view[0];
    int height = data.height ? data.height : (int)view[1];
    return json_pack("{ss si si ss?}", "name", stream->name, "width", width, "height", height,
                     "error", error ? error->message : NULL);
}

static json_t *write_list(struct stream *stream)
{
    const struct controls *controls = &stream->controls;
    return json_pack("{ss ss so so sI}", "type", "stream", "name", stream->name, "params",
                     controls_describe(controls), "values", controls_values(controls), "revision",
                     (json_int_t)controls->revision);
}

static json_t *write_values(struct stream *stream)
{
    return controls_values(&stream->controls);
}

static json_t *write_notices(const struct stream *stream)
{
    const struct chain *chain = stream->frame.chain;
    const struct gpu_info *info = gpu_info(stream->host->gpu);
    json_t *notices = chain ? json_deep_copy(chain->notices) : json_array();
    if (stream->run_error.code == ERROR_UNAVAILABLE)
        json_array_append_new(notices, json_string(stream->run_error.message));
    if (info->why_no_gl.code && info->renderer[0])
        json_array_append_new(notices,
                              json_sprintf("Shaders run in software: %s", info->why_no_gl.message));
    return notices;
}

static json_t *write_stats(struct stream *stream)
{
    const struct gpu_info *info = gpu_info(stream->host->gpu);
    const struct error *error = current_error(stream);
    json_t *stats = json_copy(stream->report);
    json_object_update_new(
        stats, json_pack("{ss ss ss ss ss? so so*}", "type", "stats", "backend",
                         info->backend == BACKEND_CUDA ? "cuda" : "cpu", "device", info->name,
                         "renderer", info->renderer[0] ? info->renderer : info->name, "error",
                         error ? error->message : NULL, "notices", write_notices(stream), "excerpt",
                         json_deep_copy(stream->excerpt)));
    return stats;
}

static json_t *write_error(const struct error *error)
{
    return json_pack("{ss ss ss}", "type", "error", "code", error_code_name(error->code), "message",
                     error->message);
}

static json_t *write_locked(struct stream *stream, json_t *(*write)(struct stream *))
{
    pthread_mutex_lock(&stream->lock);
    json_t *json = write(stream);
    pthread_mutex_unlock(&stream->lock);
    return json;
}

json_t *stream_summary(struct stream *stream)
{
    json_t *summary = write_locked(stream, write_summary);
    json_object_set_new(summary, "viewers", json_integer(delivery_viewer_count(stream->delivery)));
    return summary;
}

json_t *stream_describe(struct stream *stream)
{
    return write_locked(stream, write_list);
}

json_t *stream_values(struct stream *stream)
{
    return write_locked(stream, write_values);
}

/* To `first` and the listeners after it. Takes the message over. */
static void announce(struct stream_listener *first, json_t *message, const void *origin)
{
    for (struct stream_listener *listener = first; listener; listener = listener->next)
        listener->hear(listener->context, message, origin);
    json_decref(message);
}

void stream_announce_list(struct stream *stream)
{
    announce(stream->listeners, write_list(stream), NULL);
}

void stream_announce_stats(struct stream *stream)
{
    if (stream->listeners)
        announce(stream->listeners, write_stats(stream), NULL);
}

void stream_announce_error(struct stream *stream, const struct error *error)
{
    announce(stream->listeners, write_error(error), NULL);
}

void stream_listen(struct stream *stream, struct stream_listener *listener)
{
    pthread_mutex_lock(&stream->lock);
    listener->next = NULL;
    announce(listener, write_list(stream), NULL);
    announce(listener, write_stats(stream), NULL);
    listener->next = stream->listeners;
    stream->listeners = listener;
    pthread_mutex_unlock(&stream->lock);
}

void stream_unlisten(struct stream *stream, struct stream_listener *listener)
{
    pthread_mutex_lock(&stream->lock);
    struct stream_listener **link = &stream->listeners;
    while (*link && *link != listener)
        link = &(*link)->next;
    if (*link)
        *link = listener->next;
    pthread_mutex_unlock(&stream->lock);
}

bool stream_set(struct stream *stream, const json_t *params, const void *origin,
                struct error *error)
{
    pthread_mutex_lock(&stream->lock);
    json_t *values = controls_set(&stream->controls, params, error);
    bool ok = values != NULL;
    if (ok) {
        stream->is_dirty = true;
        stream_remember(stream);
        announce(stream->listeners,
                 json_pack("{ss sI so}", "type", "values", "revision",
                           (json_int_t)stream->controls.revision, "values", values),
                 origin);
        if (!stream->frame.chain && stream->load_error.code) /* no frame will follow */
            stream_announce_error(stream, &stream->load_error);
    }
    pthread_mutex_unlock(&stream->lock);
    waker_wake(stream->host->renderer);
    return ok;
}

static bool relist(struct stream *stream, struct error *error)
{
    if (!controls_build(&stream->controls, stream->frame.chain, error))
        return false;
    stream_announce_list(stream);
    return true;
}

bool stream_declare(struct stream *stream, const json_t *description, struct error *error)
{
    struct param_list added = {0}, merged = {0};
    if (!param_list_declare(&added, description, error))
        return false;
    pthread_mutex_lock(&stream->lock);
    struct param_list old = stream->controls.declared;
    int replaced = param_list_find(&old, added.items->name);
    bool ok = true;
    for (int i = 0; ok && i < old.count + (replaced < 0); i++)
        ok = param_list_add(&merged, i == replaced || i == old.count ? added.items : &old.items[i],
                            1, error);
    stream->controls.declared = merged;
    ok = ok && relist(stream, error);
    if (!ok)
        stream->controls.declared = old;
    pthread_mutex_unlock(&stream->lock);
    param_list_clear(ok ? &old : &merged);
    param_list_clear(&added);
    return ok;
}

void stream_ask_for_pointer(struct stream *stream)
{
    struct error error;
    pthread_mutex_lock(&stream->lock);
    bool is_new = !stream->controls.wants_pointer;
    stream->controls.wants_pointer = true;
    if (is_new && !relist(stream, &error))
        log_warn("%s: %s", stream->name, error.message);
    pthread_mutex_unlock(&stream->lock);
}

void stream_queue(struct stream *stream, struct request *request)
{
    pthread_mutex_lock(&stream->lock);
    bool has_room = stream->request_count < MAX_REQUESTS;
    if (has_room) {
        stream->request_count++;
        TAILQ_INSERT_TAIL(&stream->requests, request, link);
    }
    pthread_mutex_unlock(&stream->lock);
    if (has_room) {
        waker_wake(stream->host->renderer);
        return;
    }
    struct error error;
    error_set(&error, ERROR_LIMIT, "%d requests are waiting for this stream; try again later",
              MAX_REQUESTS);
    request_answer(request, (struct answer){.error = &error});
}

void stream_await_load(struct stream *stream, struct reply reply)
{
    stream_queue(stream, request_create(REQUEST_LOADED, reply));
}

void stream_await_frame(struct stream *stream, struct reply reply)
{
    stream_queue(stream, request_create(REQUEST_FRAME, reply));
}

void stream_snapshot(struct stream *stream, const struct snapshot_options *options,
                     struct reply reply)
{
    struct request *request = request_create(REQUEST_SNAPSHOT, reply);
    request->snapshot = *options;
    stream_queue(stream, request);
}

void stream_probe(struct stream *stream, int x, int y, struct reply reply)
{
    struct request *request = request_create(REQUEST_PROBE, reply);
    request->x = x;
    request->y = y;
    stream_queue(stream, request);
}
