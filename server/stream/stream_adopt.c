/* The render thread takes over a chain that was loaded, and tells viewers what it offers. */
#include "base/log.h"
#include "base/memory.h"
#include "stream/stream_private.h"

static bool fit_controls(struct stream *stream)
{
    struct param_list params = {0};
    renderer_list_params(&stream->rendering.renderer, &params);
    bool looks_different = controls_fit(&stream->shared.controls, params.items, params.count);
    param_list_clear(&params);
    chain_list_layer_params(stream->rendering.renderer.chain, &params);
    looks_different |= layer_controls_list(&stream->shared.controls.layers, &params,
                                           &stream->shared.controls.params);
    param_list_clear(&params);
    return looks_different;
}

/* A saved file may have more than this data needs, but a name that was typed is meant to work. */
static void check_first_values(struct stream *stream)
{
    const struct controls *controls = &stream->shared.controls;
    struct rendering *rendering = &stream->rendering;
    json_t *assignment;
    size_t i;
    json_array_foreach (rendering->first_values, i, assignment) {
        const char *name = json_string_value(json_array_get(assignment, 0));
        struct error error;
        if (json_array_size(assignment) == 2 && !controls_check_effect(controls, name, &error))
            json_array_append_new(rendering->first_notices, json_string(error.message));
    }
    json_decref(rendering->first_values);
    rendering->first_values = NULL;
}

void stream_share_params(struct stream *stream)
{
    struct controls *controls = &stream->shared.controls;
    const struct renderer *renderer = &stream->rendering.renderer;
    bool has_new_params = renderer_has_new_params(renderer);
    if (has_new_params && fit_controls(stream))
        stream_announce_list(stream);
    else if (has_new_params || renderer->settings.is_paused || controls->input.moment.has_pressed)
        stream_announce_values(stream, controls_take_news(controls), NULL);
    if (renderer->data)
        check_first_values(stream);
}

static void add_device_notices(json_t *notices, const struct gpu_info *info)
{
    if (info->spares_gpu)
        json_array_append_new(notices,
                              json_sprintf("Using the CPU: %s", info->why_no_cuda.message));
    if (info->why_no_gl.code && info->renderer[0])
        json_array_append_new(notices,
                              json_sprintf("Shaders run in software: %s", info->why_no_gl.message));
}

/* The server has logged those about its device once, for all streams. */
void stream_share_notices(struct stream *stream)
{
    struct status *status = &stream->shared.status;
    const struct chain *chain = stream->rendering.renderer.chain;
    const struct gpu_info *info = gpu_info(stream->common->gpu);
    json_t *notices = chain ? chain_notices(chain) : json_array(), *notice;
    json_array_extend(notices, stream->rendering.first_notices);
    const struct controls *controls = &stream->shared.controls;
    if (controls->has_program) /* any other stream refuses such values */
        layer_controls_warn(&controls->layers, controls->set_by[SET_BY_USER], &controls->params,
                            notices);
    size_t own_count = json_array_size(notices), i;
    add_device_notices(notices, info);
    json_array_foreach (notices, i, notice) {
        if (notices_contain(status->notices, notice))
            continue;
        if (i < own_count)
            log_warn("%s: %s", stream->name, json_string_value(notice));
        if (i < own_count + info->spares_gpu)
            stream_tell_program(stream, json_string_value(notice));
    }
    bool is_new = !json_equal(notices, status->notices);
    json_decref(status->notices);
    status->notices = notices;
    if (is_new)
        stream_announce_stats(stream);
}

/* Returns the chain that was in use before. */
static struct chain *survey(struct stream *stream, struct chain *chain)
{
    struct renderer *renderer = &stream->rendering.renderer;
    controls_read(&stream->shared.controls, &renderer->settings);
    struct chain *old = renderer_replace_chain(renderer, chain);
    fit_controls(stream);
    return old;
}

static bool apply_assignments(struct stream *stream, struct chain *chain, struct error *error)
{
    struct shared *shared = &stream->shared;
    if (json_array_size(shared->assignments) == 0)
        return true;
    bool ok = controls_assign(&shared->controls, shared->assignments,
                              stream->rendering.first_notices, error);
    survey(stream, chain);
    stream->rendering.first_values = shared->assignments;
    shared->assignments = NULL;
    stream_remember(stream);
    return ok;
}

/* Returns the chain that is left over. */
static struct chain *install(struct stream *stream, struct loaded *loaded)
{
    struct shared *shared = &stream->shared;
    if (!loaded->chain || !controls_build(&shared->controls, loaded->chain, &loaded->error))
        return loaded->chain;
    stream->loading.chain = loaded->chain;
    struct chain *old = survey(stream, loaded->chain);
    shared->is_dirty = true;
    shared->status.run_error.code = ERROR_NONE;
    if (apply_assignments(stream, loaded->chain, &loaded->error))
        loaded->error.code = ERROR_NONE;
    stream_announce_list(stream);
    stream_share_curves(stream);
    return old;
}

static void note_outcome(struct stream *stream, const struct loaded *loaded)
{
    struct status *status = &stream->shared.status;
    bool had_failed = status->load_error.code;
    status->load_error = loaded->error;
    if (!stream->loading.chain)
        status->run_error.code = ERROR_NONE;
    json_decref(status->excerpt);
    status->excerpt = loaded->excerpt;
    if (loaded->error.code) {
        log_failure(&loaded->error);
        stream_announce_error(stream, &loaded->error);
        stream_tell_program(stream, loaded->error.message);
    } else if (had_failed) {
        log_info("%s works again", stream->name);
    }
    stream_share_notices(stream);
    stream_announce_stats(stream);
}

/* The old picture stays. If there is none, the stream says what it is waiting for. */
static void note_waiting(struct stream *stream, const struct loaded *loaded)
{
    struct status *status = &stream->shared.status;
    json_decref(loaded->excerpt);
    if (stream->loading.chain)
        return;
    status->load_error.code = ERROR_NONE;
    error_set(&status->run_error, ERROR_UNAVAILABLE, "%s", loaded->error.message);
    stream_announce_stats(stream);
}

void stream_adopt(struct stream *stream)
{
    struct loading *loading = &stream->loading;
    pthread_mutex_lock(&stream->lock);
    struct loaded *loaded = stream->rendering.turn.is_waiting ? NULL : loading->loaded;
    if (!loaded) {
        pthread_mutex_unlock(&stream->lock);
        return;
    }
    struct chain *unused = install(stream, loaded);
    if (loading->awaits_writer)
        note_waiting(stream, loaded);
    else
        note_outcome(stream, loaded);
    loading->loaded = NULL;
    loading->is_loading = false;
    pthread_mutex_unlock(&stream->lock);
    chain_close(unused);
    free(loaded);
    waker_wake(stream->common->loaders);
}
