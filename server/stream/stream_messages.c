/* What a stream says about itself, and to whom. */
#include "base/clock.h"
#include "stream/stream_private.h"

/* Waiting for a first frame is no failure. */
static const struct error *current_error(const struct status *status)
{
    if (status->load_error.code)
        return &status->load_error;
    bool has_failed = status->run_error.code && status->run_error.code != ERROR_UNAVAILABLE;
    return has_failed ? &status->run_error : NULL;
}

/* A stream that nobody watches may have a frame to give without having rendered one. */
static bool has_data(const struct stream *stream)
{
    const struct status *status = &stream->shared.status;
    const struct chain *chain = stream->loading.chain;
    if (stream->shared.curves.told_count > 0)
        return true;
    if (stream->feed == FEED_PROGRAM)
        return stream->shared.run.has_sent;
    if (stream->feed == FEED_POSTS || status->data_shape.width > 0)
        return true;
    return chain && !status->run_error.code && (!chain->is_live || (chain->uses & USES_TIME));
}

/* The members that a summary and `stats` have in common. */
static json_t *write_state(const struct stream *stream)
{
    const struct error *error = current_error(&stream->shared.status);
    int64_t ended_at = stream->shared.run.ended_at;
    const char *state = ended_at ? "ended" : error || has_data(stream) ? "live" : "waiting";
    return json_pack("{ss si ss? so*}", "state", state, "curves", stream->shared.curves.told_count,
                     "error", error ? error->message : NULL, "ended_at",
                     ended_at ? json_integer(ended_at / SECOND) : NULL);
}

static json_t *write_summary(const struct stream *stream)
{
    const struct controls *controls = &stream->shared.controls;
    struct value view = controls_shown(controls, controls->first_own + OWN_SIZE);
    struct shape data = stream->shared.status.data_shape;
    bool is_removable = stream->feed != FEED_PROGRAM || stream->shared.run.ended_at;
    json_t *summary =
        json_pack("{ss ss si si sb}", "name", stream->name, "label", stream->label, "width",
                  data.width ? data.width : (int)view.number[0], "height",
                  data.height ? data.height : (int)view.number[1], "removable", is_removable);
    json_object_update_new(summary, write_state(stream));
    return summary;
}

static json_t *describe_params(const struct stream *stream)
{
    json_t *descriptions = controls_describe(&stream->shared.controls), *description;
    size_t i;
    json_array_foreach (descriptions, i, description) {
        const char *name = json_string_value(json_object_get(description, "name"));
        const json_t *initial = json_object_get(stream->shared.run.first_set, name);
        if (initial && json_is_true(json_object_get(description, "saved")))
            json_object_set_new(description, "default", json_deep_copy(initial));
    }
    return descriptions;
}

static json_t *write_list(const struct stream *stream)
{
    const struct controls *controls = &stream->shared.controls;
    return json_pack("{ss ss ss so so so sI so*}", "type", "stream", "name", stream->name, "label",
                     stream->label, "params", describe_params(stream), "values",
                     controls_values(controls), "hidden", controls_hidden_values(controls),
                     "revision", (json_int_t)controls->revision, "capture",
                     stream->shared.run.listener.captured ? json_true() : NULL);
}

static json_t *write_values(const struct stream *stream)
{
    return controls_values(&stream->shared.controls);
}

static json_t *write_stats(const struct stream *stream)
{
    const struct gpu_info *info = gpu_info(stream->common->gpu);
    const struct status *status = &stream->shared.status;
    json_t *stats = json_copy(status->report), *notices = json_deep_copy(status->notices);
    stream_report_recording(stream, stats, notices);
    if (status->run_error.code == ERROR_UNAVAILABLE && stream->shared.curves.told_count == 0)
        json_array_append_new(notices, json_string(status->run_error.message));
    if (status->is_busy)
        json_object_set_new(stats, "busy", json_true());
    json_object_update_new(stats, write_state(stream));
    json_object_update_new(
        stats, json_pack("{ss ss ss ss so so*}", "type", "stats", "backend",
                         info->backend == BACKEND_CUDA ? "cuda" : "cpu", "device", info->name,
                         "renderer", info->renderer[0] ? info->renderer : info->name, "notices",
                         notices, "excerpt", json_deep_copy(status->excerpt)));
    return stats;
}

static json_t *write_locked(struct stream *stream, json_t *(*write)(const struct stream *))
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
    controls_note_told(&stream->shared.controls);
    if (stream->shared.listeners)
        announce(stream->shared.listeners, write_list(stream), NULL);
}

void stream_announce_values(struct stream *stream, json_t *values, const void *origin)
{
    json_int_t revision = stream->shared.controls.revision;
    if (values)
        announce(stream->shared.listeners,
                 json_pack("{ss sI so}", "type", "values", "revision", revision, "values", values),
                 origin);
}

void stream_announce_stats(struct stream *stream)
{
    if (stream->shared.listeners)
        announce(stream->shared.listeners, write_stats(stream), NULL);
}

void stream_announce_error(struct stream *stream, const struct error *error)
{
    announce(stream->shared.listeners,
             json_pack("{ss ss ss}", "type", "error", "code", error_code_name(error->code),
                       "message", error->message),
             NULL);
}

void stream_announce_removal(struct stream *stream)
{
    announce(stream->shared.listeners, json_pack("{ss}", "type", "removed"), NULL);
}

void stream_tell_program(struct stream *stream, const char *text)
{
    const struct run_listener *program = &stream->shared.run.listener;
    if (program->notice)
        program->notice(program->context, text);
}

void stream_listen(struct stream *stream, struct stream_listener *listener)
{
    pthread_mutex_lock(&stream->lock);
    listener->next = NULL;
    announce(listener, write_list(stream), NULL);
    announce(listener, write_stats(stream), NULL);
    if (stream->shared.is_removed)
        announce(listener, json_pack("{ss}", "type", "removed"), NULL);
    listener->next = stream->shared.listeners;
    stream->shared.listeners = listener;
    pthread_mutex_unlock(&stream->lock);
}

void stream_unlisten(struct stream *stream, struct stream_listener *listener)
{
    pthread_mutex_lock(&stream->lock);
    struct stream_listener **link = &stream->shared.listeners;
    while (*link && *link != listener)
        link = &(*link)->next;
    if (*link)
        *link = listener->next;
    pthread_mutex_unlock(&stream->lock);
}
