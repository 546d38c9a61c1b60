/* What viewers do to a program, beside setting its parameters: watching, pointing and pausing. */
#include <string.h>
#include <sys/param.h>

#include "stream.h"

/* How long a pause outlasts its server. That covers a restart, yet a job whose server has gone for
 * good, so that nobody could resume it, is not held for ever. */
enum { PAUSE_HOLD_SECONDS = 60 };

void input_hear(farglass_stream *stream, const struct wire_state *state)
{
    uint32_t asked = state->steps - stream->connection.state.steps;
    stream->is_paused = state->flags & WIRE_PAUSED;
    stream->steps = stream->is_paused ? stream->steps + asked : 0;
    stream->pause_expires_at = 0;
}

static struct wire_event *event_at(farglass_stream *stream, uint64_t index)
{
    return &stream->events[index % MOST_EVENTS];
}

/* Drops the oldest event that may be dropped, by moving those before it up. */
static void make_room(farglass_stream *stream)
{
    uint64_t dropped = stream->events_taken;
    while (dropped < stream->events_added - 1 && !event_may_be_dropped(event_at(stream, dropped)))
        dropped++;
    for (; dropped > stream->events_taken; dropped--)
        *event_at(stream, dropped) = *event_at(stream, dropped - 1);
    stream->events_taken++;
}

void input_add_events(farglass_stream *stream, const struct wire_event *events, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct wire_event event = events[i];
        event.key[WIRE_KEY_BYTES - 1] = 0;
        if (event.kind != WIRE_RESIZE && !held_input_follow(&stream->driving.held, &event))
            continue;
        if (stream->events_added - stream->events_taken == MOST_EVENTS)
            make_room(stream);
        *event_at(stream, stream->events_added++) = event;
    }
}

void input_forget_server(farglass_stream *stream)
{
    struct wire_event release; /* which would otherwise never come */
    while (held_input_next_release(&stream->driving.held, &release))
        input_add_events(stream, &release, 1);
    camera_forget_server(stream);
    if (stream->is_paused && !stream->pause_expires_at)
        stream->pause_expires_at = microseconds_now() + MILLISECOND * 1000 * PAUSE_HOLD_SECONDS;
}

/* The server has kept the event inside the frame that it showed, but the program may have gone on
 * to a smaller one. */
static float keep_inside(float place, const farglass_stream *stream, int axis)
{
    if (axis < 0 || axis >= stream->picture_rank)
        return place;
    float size = (float)stream->picture_sizes[axis];
    return place < size ? place : size - 1;
}

static farglass_event translate(const struct wire_event *event, const farglass_stream *stream)
{
    farglass_event translated = {
        .type = event->kind,
        .pressed = event->is_pressed,
        .x = keep_inside(event->x, stream, event->x_axis),
        .y = keep_inside(event->y, stream, event->y_axis),
        .button = (int)event->button,
        .delta = event->kind == WIRE_WHEEL ? event->dy : 0,
        .dx = event->dx,
        .dy = event->dy,
        .modifiers = event->modifiers,
    };
    memcpy(translated.key, event->key, sizeof translated.key);
    return translated;
}

int farglass_events(farglass_stream *stream, farglass_event *events, int capacity)
{
    if (!stream_is_live(stream))
        return 0;
    int count = 0;
    pthread_mutex_lock(&stream->lock);
    while (count < capacity && stream->events_taken < stream->events_added) {
        const struct wire_event *event = event_at(stream, stream->events_taken++);
        events[count++] = translate(event, stream);
        stream->driving.input = MAX(stream->driving.input, event->number);
    }
    pthread_mutex_unlock(&stream->lock);
    return count;
}

bool farglass_await_events(farglass_stream *stream, int milliseconds)
{
    if (!stream || stream->is_forked)
        return false;
    int64_t deadline = microseconds_now() + milliseconds * MILLISECOND;
    pthread_mutex_lock(&stream->lock);
    while (stream->events_taken == stream->events_added && stream_await(stream, deadline))
        continue;
    bool has_any = stream->events_taken < stream->events_added;
    pthread_mutex_unlock(&stream->lock);
    return has_any;
}

bool farglass_wanted(farglass_stream *stream)
{
    if (!stream_is_live(stream))
        return false;
    pthread_mutex_lock(&stream->lock);
    bool is_wanted = stream->connection.state.flags & WIRE_WANTED;
    pthread_mutex_unlock(&stream->lock);
    return is_wanted;
}

/* With the lock held. A program that asks is taken to pause by itself. */
static bool is_paused(farglass_stream *stream)
{
    stream->obeys_pause = true;
    if (stream->pause_expires_at && microseconds_now() >= stream->pause_expires_at) {
        say("%s: no server came back within %d s, so the pause is over", stream->name,
            PAUSE_HOLD_SECONDS);
        stream->is_paused = false;
        stream->pause_expires_at = 0;
    }
    return stream->is_paused;
}

bool farglass_paused(farglass_stream *stream)
{
    if (!stream_is_live(stream))
        return false;
    pthread_mutex_lock(&stream->lock);
    bool paused = is_paused(stream);
    pthread_mutex_unlock(&stream->lock);
    return paused;
}

static bool must_wait(farglass_stream *stream)
{
    return is_paused(stream) && stream->steps == 0;
}

bool farglass_step_within(farglass_stream *stream, int milliseconds)
{
    if (!farglass_paused(stream))
        return true;
    int64_t deadline = microseconds_now() + milliseconds * MILLISECOND;
    pthread_mutex_lock(&stream->lock);
    if (must_wait(stream))
        stream_say_once(stream, "a viewer has paused this program");
    while (must_wait(stream) && microseconds_now() < deadline)
        stream_await(stream,
                     stream->pause_expires_at ? MIN(deadline, stream->pause_expires_at) : deadline);
    bool may_go = !must_wait(stream);
    stream->steps -= stream->steps > 0;
    pthread_mutex_unlock(&stream->lock);
    return may_go;
}

void farglass_step(farglass_stream *stream)
{
    while (!farglass_step_within(stream, INT_MAX))
        continue;
}
