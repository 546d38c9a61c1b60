#include "publish/outlet.h"

#include <string.h>
#include <sys/eventfd.h>

#include "base/log.h"
#include "base/memory.h"
#include "graph/catalog.h"

/* With the lock held. */
static void wake(const struct outlet *outlet)
{
    if (outlet->wake_fd >= 0 && eventfd_write(outlet->wake_fd, 1) != 0)
        log_warn("cannot wake the publishers' thread: %m");
}

/* With the lock held. Pausing holds the picture of a program that does not pause by itself. */
static bool can_take(const struct outlet *outlet)
{
    return outlet->newest.memory &&
           (!outlet->is_paused || outlet->obeys_pause || outlet->may_take_one);
}

static bool outlet_has_news(struct pass *pass)
{
    struct outlet *outlet = (struct outlet *)pass;
    pthread_mutex_lock(&outlet->lock);
    bool has_news = can_take(outlet);
    pthread_mutex_unlock(&outlet->lock);
    return has_news;
}

static bool outlet_run(struct pass *pass, const struct pass_run *run, struct error *error)
{
    struct outlet *outlet = (struct outlet *)pass;
    pthread_mutex_lock(&outlet->lock);
    if (can_take(outlet)) {
        outlet->in_use = outlet->newest;
        outlet->newest = (struct loan){0};
        outlet->may_take_one = false;
    }
    pthread_mutex_unlock(&outlet->lock);
    if (outlet->in_use.memory)
        return loan_unpack(&outlet->in_use, run->gpu, run->outputs, error);
    return run->outputs[0] || FAIL(error, ERROR_UNAVAILABLE, "the program has shown no frame yet");
}

/* A publisher that is ahead of the server may be waiting for this slot. */
static void outlet_finish(struct pass *pass)
{
    struct outlet *outlet = (struct outlet *)pass;
    loan_release(&outlet->in_use);
    pthread_mutex_lock(&outlet->lock);
    if (outlet->newest.memory)
        wake(outlet);
    pthread_mutex_unlock(&outlet->lock);
}

static void outlet_close(struct pass *pass)
{
    struct outlet *outlet = (struct outlet *)pass;
    loan_release(&outlet->newest);
    loan_release(&outlet->in_use);
    json_decref(outlet->feedback.values);
    json_decref(outlet->feedback.chosen);
    json_decref(outlet->feedback.presses);
    free(outlet->feedback.events);
}

static void note_pointer(struct outlet *outlet, const json_t *update)
{
    const json_t *at = json_object_get(update, "input.pointer");
    const json_t *pressed = json_object_get(update, "input.pressed");
    if (!at && !pressed)
        return;
    struct wire_event *event = &outlet->pointer;
    event->x_axis = event->y_axis = -1;
    bool is_pressed = pressed ? json_is_true(pressed) : event->is_pressed;
    event->kind = is_pressed == event->is_pressed ? WIRE_MOVE : is_pressed ? WIRE_DOWN : WIRE_UP;
    event->is_pressed = is_pressed;
    event->x = at ? (float)json_number_value(json_array_get(at, 0)) : event->x;
    event->y = at ? (float)json_number_value(json_array_get(at, 1)) : event->y;
    struct feedback *feedback = &outlet->feedback;
    if (feedback->event_count < OUTLET_MOST_EVENTS)
        feedback->events[feedback->event_count++] = *event;
}

static void note_update(struct outlet *outlet, json_t *update)
{
    struct feedback *feedback = &outlet->feedback;
    const char *name;
    json_t *value;
    json_object_foreach (update, name, value) {
        const json_t *presses = json_object_get(feedback->presses, name);
        if (presses)
            json_object_set_new(feedback->presses, name,
                                json_integer(json_integer_value(presses) + json_is_true(value)));
        if (presses || text_starts_with(name, "input.") || strcmp(name, "view.size") == 0)
            continue;
        json_object_set_new(feedback->chosen, name, json_deep_copy(value));
        feedback->has_new_choices = true;
    }
    note_pointer(outlet, update);
    outlet->may_take_one |= json_is_true(json_object_get(update, "time.step"));
}

static void note_events(struct feedback *feedback, const json_t *descriptions)
{
    for (size_t i = 0; i < json_array_size(descriptions); i++) {
        const json_t *description = json_array_get(descriptions, i);
        const char *name = json_string_value(json_object_get(description, "name"));
        if (strcmp(json_string_value(json_object_get(description, "type")), "event") != 0)
            json_object_del(feedback->presses, name);
        else if (!json_object_get(feedback->presses, name))
            json_object_set_new(feedback->presses, name, json_integer(0));
    }
}

static void hear(void *context, const json_t *message, UNUSED const void *origin)
{
    struct outlet *outlet = context;
    json_t *values = json_object_get(message, "values");
    const json_t *descriptions = json_object_get(message, "params");
    if (!values)
        return;
    pthread_mutex_lock(&outlet->lock);
    struct feedback *feedback = &outlet->feedback;
    if (descriptions)
        note_events(feedback, descriptions);
    else
        note_update(outlet, values);
    json_object_update_new(feedback->values, json_deep_copy(values));
    feedback->has_new_values = true;
    outlet->is_paused = json_is_true(json_object_get(feedback->values, "time.paused"));
    wake(outlet);
    pthread_mutex_unlock(&outlet->lock);
}

struct outlet *outlet_create(struct engine *engine, const char *name, const json_t *passes,
                             const json_t *memento, struct error *error)
{
    static const struct pass_ops ops = {outlet_run, outlet_has_news, outlet_finish, outlet_close};
    struct outlet *outlet = pass_create(&ops, sizeof *outlet);
    outlet->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    outlet->wake_fd = -1;
    outlet->listener = (struct stream_listener){hear, outlet};
    outlet->feedback = (struct feedback){
        .values = json_object(),
        .chosen = memento ? json_deep_copy(memento) : json_object(),
        .presses = json_object(),
        .events = memory_zeroed(OUTLET_MOST_EVENTS, sizeof(struct wire_event)),
    };
    struct stream *stream = engine_publish(engine, name, &outlet->pass, passes, memento, error);
    if (!stream)
        return NULL;
    outlet->stream = stream;
    stream_listen(stream, &outlet->listener);
    return outlet;
}

static void note_load(void *context, const struct answer *answer)
{
    struct outlet *outlet = context;
    pthread_mutex_lock(&outlet->lock);
    outlet->feedback.has_loaded = true;
    outlet->feedback.load_error = answer->error ? *answer->error : (struct error){0};
    wake(outlet);
    pthread_mutex_unlock(&outlet->lock);
}

void outlet_attach(struct outlet *outlet, int wake_fd)
{
    struct feedback *feedback = &outlet->feedback;
    pthread_mutex_lock(&outlet->lock);
    outlet->wake_fd = wake_fd;
    outlet->may_take_one = true;
    const char *name;
    json_t *count;
    json_object_foreach (feedback->presses, name, count)
        json_integer_set(count, 0);
    feedback->event_count = 0;
    feedback->has_loaded = false;
    feedback->has_new_values = feedback->has_new_choices = true;
    pthread_mutex_unlock(&outlet->lock);
    stream_await_load(outlet->stream, (struct reply){note_load, outlet});
}

bool outlet_has_loaded(struct outlet *outlet)
{
    pthread_mutex_lock(&outlet->lock);
    bool has_loaded = outlet->feedback.has_loaded;
    pthread_mutex_unlock(&outlet->lock);
    return has_loaded;
}

static void ignore(UNUSED void *context, UNUSED const struct answer *answer)
{
}

void outlet_detach(struct outlet *outlet)
{
    pthread_mutex_lock(&outlet->lock);
    outlet->wake_fd = -1;
    bool is_waiting = outlet->newest.memory;
    pthread_mutex_unlock(&outlet->lock);
    if (is_waiting)
        stream_await_frame(outlet->stream, (struct reply){ignore, NULL});
}

void outlet_offer(struct outlet *outlet, struct loan *loan, bool obeys_pause)
{
    const char *adapter = catalog_adapter(&loan->meaning);
    bool is_new_kind = adapter != outlet->adapter;
    outlet->adapter = adapter;
    pthread_mutex_lock(&outlet->lock);
    outlet->feedback.has_loaded &= !is_new_kind;
    struct loan skipped = outlet->newest;
    outlet->newest = *loan;
    outlet->obeys_pause = obeys_pause;
    pthread_mutex_unlock(&outlet->lock);
    loan_release(&skipped);
    *loan = (struct loan){0};
    if (is_new_kind)
        stream_await_frame(outlet->stream, (struct reply){note_load, outlet});
}
