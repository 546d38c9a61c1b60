#include "publish/channel.h"

#include <string.h>
#include <sys/eventfd.h>

#include "base/log.h"
#include "base/memory.h"

/* With the lock held. */
static void wake(const struct channel *channel)
{
    if (channel->wake_fd >= 0 && eventfd_write(channel->wake_fd, 1) != 0)
        log_warn("cannot wake the publishers' thread: %m");
}

/* With the lock held. Pausing holds the picture of a program that does not pause by itself. */
static bool can_take(const struct channel *channel)
{
    return channel->newest.memory &&
           (!channel->is_paused || channel->obeys_pause || channel->may_take_one);
}

static bool channel_has_news(struct pass *pass)
{
    struct channel *channel = (struct channel *)pass;
    pthread_mutex_lock(&channel->lock);
    bool has_news = can_take(channel);
    pthread_mutex_unlock(&channel->lock);
    return has_news;
}

static bool channel_run(struct pass *pass, const struct pass_run *run, struct error *error)
{
    struct channel *channel = (struct channel *)pass;
    pthread_mutex_lock(&channel->lock);
    if (can_take(channel)) {
        channel->in_use = channel->newest;
        channel->newest = (struct parcel){0};
        channel->may_take_one = false;
    }
    pthread_mutex_unlock(&channel->lock);
    if (channel->in_use.memory)
        return parcel_unpack(&channel->in_use, run->gpu, run->outputs, error);
    return run->outputs[0] || FAIL(error, ERROR_UNAVAILABLE, "the program has shown no frame yet");
}

/* A publisher that is ahead of the server may be waiting for this slot. */
static void channel_finish(struct pass *pass)
{
    struct channel *channel = (struct channel *)pass;
    parcel_release(&channel->in_use);
    pthread_mutex_lock(&channel->lock);
    if (channel->newest.memory)
        wake(channel);
    pthread_mutex_unlock(&channel->lock);
}

static void channel_close(struct pass *pass)
{
    struct channel *channel = (struct channel *)pass;
    parcel_release(&channel->newest);
    parcel_release(&channel->in_use);
    json_decref(channel->feedback.values);
    json_decref(channel->feedback.chosen);
    json_decref(channel->feedback.presses);
    free(channel->feedback.events);
}

static void note_pointer(struct channel *channel, const json_t *update)
{
    const json_t *at = json_object_get(update, "input.pointer");
    const json_t *pressed = json_object_get(update, "input.pressed");
    if (!at && !pressed)
        return;
    struct wire_event *event = &channel->pointer;
    bool is_pressed = pressed ? json_is_true(pressed) : event->is_pressed;
    event->kind = is_pressed == event->is_pressed ? WIRE_MOVE : is_pressed ? WIRE_DOWN : WIRE_UP;
    event->is_pressed = is_pressed;
    event->x = at ? (float)json_number_value(json_array_get(at, 0)) : event->x;
    event->y = at ? (float)json_number_value(json_array_get(at, 1)) : event->y;
    struct feedback *feedback = &channel->feedback;
    if (feedback->event_count < CHANNEL_MOST_EVENTS)
        feedback->events[feedback->event_count++] = *event;
}

static void note_update(struct channel *channel, json_t *update)
{
    struct feedback *feedback = &channel->feedback;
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
    note_pointer(channel, update);
    channel->may_take_one |= json_is_true(json_object_get(update, "time.step"));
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
    struct channel *channel = context;
    json_t *values = json_object_get(message, "values");
    const json_t *descriptions = json_object_get(message, "params");
    if (!values)
        return;
    pthread_mutex_lock(&channel->lock);
    struct feedback *feedback = &channel->feedback;
    if (descriptions)
        note_events(feedback, descriptions);
    else
        note_update(channel, values);
    json_object_update_new(feedback->values, json_deep_copy(values));
    feedback->has_new_values = true;
    channel->is_paused = json_is_true(json_object_get(feedback->values, "time.paused"));
    wake(channel);
    pthread_mutex_unlock(&channel->lock);
}

struct channel *channel_create(struct engine *engine, const char *name, const json_t *passes,
                               const json_t *memento, struct error *error)
{
    static const struct pass_ops ops = {channel_run, channel_has_news, channel_finish,
                                        channel_close};
    struct channel *channel = pass_create(&ops, sizeof *channel);
    channel->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    channel->wake_fd = -1;
    channel->listener = (struct stream_listener){hear, channel};
    channel->feedback = (struct feedback){
        .values = json_object(),
        .chosen = memento ? json_deep_copy(memento) : json_object(),
        .presses = json_object(),
        .events = memory_zeroed(CHANNEL_MOST_EVENTS, sizeof(struct wire_event)),
    };
    struct stream *stream = engine_publish(engine, name, &channel->pass, passes, memento, error);
    if (!stream)
        return NULL;
    channel->stream = stream;
    stream_listen(stream, &channel->listener);
    return channel;
}

static void note_load(void *context, const struct answer *answer)
{
    struct channel *channel = context;
    pthread_mutex_lock(&channel->lock);
    channel->feedback.has_loaded = true;
    channel->feedback.load_error = answer->error ? *answer->error : (struct error){0};
    wake(channel);
    pthread_mutex_unlock(&channel->lock);
}

void channel_attach(struct channel *channel, int wake_fd)
{
    struct feedback *feedback = &channel->feedback;
    pthread_mutex_lock(&channel->lock);
    channel->wake_fd = wake_fd;
    channel->may_take_one = true;
    const char *name;
    json_t *count;
    json_object_foreach (feedback->presses, name, count)
        json_integer_set(count, 0);
    feedback->event_count = 0;
    feedback->has_loaded = false;
    feedback->has_new_values = feedback->has_new_choices = true;
    pthread_mutex_unlock(&channel->lock);
    stream_await_load(channel->stream, (struct reply){note_load, channel});
}

static void ignore(UNUSED void *context, UNUSED const struct answer *answer)
{
}

void channel_detach(struct channel *channel)
{
    pthread_mutex_lock(&channel->lock);
    channel->wake_fd = -1;
    bool is_waiting = channel->newest.memory;
    pthread_mutex_unlock(&channel->lock);
    if (is_waiting)
        stream_await_frame(channel->stream, (struct reply){ignore, NULL});
}

void channel_offer(struct channel *channel, struct parcel *parcel, bool obeys_pause)
{
    pthread_mutex_lock(&channel->lock);
    struct parcel skipped = channel->newest;
    channel->newest = *parcel;
    channel->obeys_pause = obeys_pause;
    pthread_mutex_unlock(&channel->lock);
    parcel_release(&skipped);
    *parcel = (struct parcel){0};
}
