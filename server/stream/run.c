#include <string.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "stream/stream_private.h"

static void relist(struct stream *stream)
{
    struct error error;
    if (!stream_relist(stream, &error))
        log_warn("%s: %s", stream->name, error.message);
}

static void forget_last_run(struct controls *controls)
{
    json_object_clear(controls->set_by[SET_BY_PROGRAM]);
    controls_unset(controls, "time.paused");
    controls->seek = (struct seek){SEEK_BACK};
    controls->holds_frame = false;
    controls_unset(controls, "history.back");
}

/* Viewers are offered these as defaults, so that Reset returns to how the program set things up.
 * Returns whether there are new ones. */
static bool note_first_values(struct stream *stream)
{
    json_t *first = stream->shared.run.first_set, *value;
    size_t count = json_object_size(first);
    const char *name;
    json_object_foreach (stream->shared.controls.set_by[SET_BY_PROGRAM], name, value)
        if (!json_object_get(first, name) && !text_starts_with(name, "time."))
            json_object_set_new(first, name, json_deep_copy(value));
    return json_object_size(first) > count;
}

void run_start(struct stream *stream, const struct run_plan *plan)
{
    struct shared *shared = &stream->shared;
    struct run *run = &shared->run;
    json_object_clear(run->presses);
    *run = (struct run){.listener = plan->listener,
                        .is_resumed = plan->saved,
                        .space = run->space,
                        .presses = run->presses,
                        .first_set = run->first_set,
                        .defaults = run->defaults};
    if (!plan->saved)
        forget_last_run(&shared->controls);
    else if (!shared->is_recalled) /* the journal's values are newer than the program's */
        stream_read_set_values(stream, plan->saved);
    json_object_clear(run->first_set);
    note_first_values(stream);
    shared->is_recalled = false;
    stream_clear_curves(stream);
    param_list_clear(&shared->controls.declared);
    shared->controls.has_ended = false;
    shared->is_dirty = true;
    json_array_clear(shared->status.notices); /* so that this program is told them too */

    json_decref(stream->loading.entries);
    stream->loading.entries = scene_entries(plan->passes);
    stream->loading.is_wanted = true;
    waker_wake(stream->common->loaders);
    relist(stream);
    stream_remember(stream);
    stream_announce_stats(stream);
}

void run_end(struct stream *stream)
{
    struct shared *shared = &stream->shared;
    json_t *released = json_pack("{sb}", "input.pressed", false);
    struct error error;
    stream_stop_recording(stream);
    stream_keep_curves(stream);
    intake_end_run(stream->intake);
    pthread_mutex_lock(&stream->lock);
    shared->run.listener = (struct run_listener){0};
    if (shared->controls.input.moment.is_pressed)
        stream_update(stream, (struct update){released}, NULL, &error);
    shared->run.ended_at = clock_wall();
    shared->run.end_number = ++stream->common->runs_ended;
    shared->controls.has_ended = true;
    controls_unset(&shared->controls, "time.paused");
    shared->is_dirty = true;
    shared->wants_frame = true; /* so that the program's memory can go */
    relist(stream);
    stream_remember(stream);
    stream_announce_stats(stream);
    waker_wake(stream->common->renderer);
    pthread_mutex_unlock(&stream->lock);
    json_decref(released);
    stream_unref(stream);
}

struct pass *run_source(struct stream *stream)
{
    return stream->given->pass;
}

static void count_presses(struct stream *stream, json_t *values)
{
    const struct param_list *params = &stream->shared.controls.params;
    json_t *presses = stream->shared.run.presses, *value;
    const char *name;
    json_object_foreach (values, name, value) {
        int index = param_list_find(params, name); /* a layer's parameters are not there */
        if (json_is_true(value) && index >= 0 && params->items[index].type == PARAM_EVENT)
            json_object_set_new(
                presses, name,
                json_integer(json_integer_value(json_object_get(presses, name)) + 1));
    }
}

void run_note_update(struct stream *stream, json_t *values)
{
    const struct shared *shared = &stream->shared;
    const struct run_listener *program = &shared->run.listener;
    if (!program->values_changed)
        return;
    count_presses(stream, values);
    if (json_object_get(values, "input.pointer") || json_object_get(values, "input.pressed"))
        program->pointer_moved(program->context,
                               controls_own(&shared->controls, OWN_POINTER)->number,
                               shared->controls.input.moment.is_pressed, &shared->run.space);
    program->values_changed(program->context);
}

void run_note_first_frame(struct stream *stream)
{
    pthread_mutex_lock(&stream->lock);
    stream->shared.run.has_sent = true;
    stream_keep(stream, &(struct kept){0}); /* the last run's frame has had its time */
    stream_announce_stats(stream);
    waker_wake(stream->common->renderer);
    pthread_mutex_unlock(&stream->lock);
}

/* Lists `param` in place of one of its name, or else last. On failure nothing changes. */
static bool declare(struct stream *stream, const struct param *param, struct error *error)
{
    struct controls *controls = &stream->shared.controls;
    struct param_list old = controls->declared, merged = {0};
    int replaced = param_list_find(&old, param->name);
    bool ok = true;
    for (int i = 0; ok && i < old.count + (replaced < 0); i++)
        ok = param_list_add(&merged, i == replaced || i == old.count ? param : &old.items[i], 1,
                            error);
    controls->declared = merged;
    ok = ok && controls_build(controls, stream->loading.chain, error);
    if (!ok)
        controls->declared = old;
    param_list_clear(ok ? &old : &merged);
    return ok;
}

static bool is_users(const struct controls *controls, const char *name)
{
    return json_object_get(controls->set_by[SET_BY_USER], name);
}

/* A default that differs from the last run's was changed on purpose, and wins over what a viewer
 * set. Returns whether the viewer's value must go. */
static bool note_default(struct run *run, const char *name, const json_t *initial)
{
    const json_t *last = json_object_get(run->defaults, name);
    if (last && (run->is_resumed || json_equal(initial, last)))
        return false;
    json_object_set_new(run->defaults, name, json_deep_copy(initial));
    return last;
}

/* For a parameter that is new in this run. Returns whether it has inherited a value. */
static bool inherit_declared(struct stream *stream, const struct param *param)
{
    struct controls *controls = &stream->shared.controls;
    json_t *initial = param_write(param, &param->initial);
    if (note_default(&stream->shared.run, param->name, initial))
        controls_unset(controls, param->name);
    json_t *value = controls_write(controls, param_list_find(&controls->params, param->name));
    bool differs = !json_equal(value, initial);
    json_decref(value);
    json_decref(initial);
    return !stream->shared.run.is_resumed && is_users(controls, param->name) && differs;
}

bool run_inherit(struct stream *stream, const char *name, const json_t *given)
{
    struct controls *controls = &stream->shared.controls;
    pthread_mutex_lock(&stream->lock);
    int index = param_list_find(&controls->params, name);
    bool is_range = controls_is_range(controls, index);
    if (note_default(&stream->shared.run, name, given) && is_users(controls, name)) {
        controls_unset(controls, name);
        if (is_range)
            controls_unset(controls, controls->params.items[index + 1].name);
        stream->shared.is_dirty = true;
        stream_announce_list(stream);
    }
    bool is_automatic = is_range && controls->values[index + 1].set.number[0];
    bool stays = !stream->shared.run.is_resumed && is_users(controls, name) && !is_automatic;
    stream_remember(stream);
    pthread_mutex_unlock(&stream->lock);
    return stays;
}

bool run_declare(struct stream *stream, const json_t *description, bool *is_inherited,
                 struct error *error)
{
    struct param_list read = {0};
    *is_inherited = false;
    if (!param_list_declare(&read, description, error))
        return false;
    pthread_mutex_lock(&stream->lock);
    bool is_new = param_list_find(&stream->shared.controls.declared, read.items->name) < 0;
    bool ok = declare(stream, read.items, error);
    if (ok) {
        *is_inherited = is_new && inherit_declared(stream, read.items);
        stream_remember(stream);
        stream_announce_list(stream);
    }
    pthread_mutex_unlock(&stream->lock);
    param_list_clear(&read);
    return ok;
}

bool run_set(struct stream *stream, const json_t *params, struct error *error)
{
    pthread_mutex_lock(&stream->lock);
    bool ok = stream_update(stream, (struct update){params, SET_BY_PROGRAM}, NULL, error);
    if (note_first_values(stream))
        stream_announce_list(stream);
    pthread_mutex_unlock(&stream->lock);
    return ok;
}

void run_obey_pause(struct stream *stream)
{
    pthread_mutex_lock(&stream->lock);
    stream->shared.run.obeys_pause = true;
    pthread_mutex_unlock(&stream->lock);
}

static json_int_t presses_of(const struct stream *stream, const char *name)
{
    return json_integer_value(json_object_get(stream->shared.run.presses, name));
}

struct run_state run_state(struct stream *stream)
{
    const struct controls *controls = &stream->shared.controls;
    pthread_mutex_lock(&stream->lock);
    struct run_state state = {controls_is_paused(controls),
                              (uint32_t)presses_of(stream, "time.step"), controls->revision};
    pthread_mutex_unlock(&stream->lock);
    return state;
}

double run_number(struct stream *stream, const char *name)
{
    const struct controls *controls = &stream->shared.controls;
    pthread_mutex_lock(&stream->lock);
    int index = param_list_find(&controls->params, name);
    double number = index < 0 ? 0 : controls->values[index].set.number[0];
    if (index >= 0 && controls->params.items[index].type == PARAM_EVENT)
        number = (double)presses_of(stream, name);
    pthread_mutex_unlock(&stream->lock);
    return number;
}

json_t *run_value(struct stream *stream, const char *name)
{
    const struct controls *controls = &stream->shared.controls;
    pthread_mutex_lock(&stream->lock);
    int index = param_list_find(&controls->params, name);
    json_t *value = index < 0 ? NULL : controls_write(controls, index);
    pthread_mutex_unlock(&stream->lock);
    return value;
}

json_t *run_save(struct stream *stream)
{
    pthread_mutex_lock(&stream->lock);
    json_t *values = stream_write_set_values(stream), *saved = json_deep_copy(values);
    json_decref(values);
    pthread_mutex_unlock(&stream->lock);
    return saved;
}

struct blob *run_keep_frame(struct stream *stream, const struct blob *packed)
{
    struct kept kept;
    struct error error;
    if (!journal_keep(&(struct blob){0}, packed, &kept, &error))
        log_warn("%s: its last frame will not outlast a crash: %s", stream->name, error.message);
    struct blob *copy = blob_ref(kept.bytes);
    pthread_mutex_lock(&stream->lock);
    stream_keep(stream, &kept);
    pthread_mutex_unlock(&stream->lock);
    return copy;
}
