/* What viewers do to a program, beside setting its parameters: watching, pointing and pausing. */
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

void input_add_events(farglass_stream *stream, const struct wire_event *events, size_t count)
{
    for (size_t i = 0; i < count; i++)
        stream->events[stream->events_added++ % MOST_EVENTS] = events[i];
    if (stream->events_added - stream->events_taken > MOST_EVENTS)
        stream->events_taken = stream->events_added - MOST_EVENTS;
}

void input_forget_server(farglass_stream *stream)
{
    struct wire_event last = stream->events[(stream->events_added - 1) % MOST_EVENTS];
    if (last.is_pressed) { /* the release will never come */
        last.kind = WIRE_UP;
        last.is_pressed = false;
        input_add_events(stream, &last, 1);
    }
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

int farglass_events(farglass_stream *stream, farglass_event *events, int capacity)
{
    if (!stream_is_live(stream))
        return 0;
    int count = 0;
    pthread_mutex_lock(&stream->lock);
    while (count < capacity && stream->events_taken < stream->events_added) {
        const struct wire_event *event = &stream->events[stream->events_taken++ % MOST_EVENTS];
        events[count++] = (farglass_event){event->kind, event->is_pressed,
                                           keep_inside(event->x, stream, event->x_axis),
                                           keep_inside(event->y, stream, event->y_axis)};
    }
    pthread_mutex_unlock(&stream->lock);
    return count;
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
    bool answer = is_paused(stream);
    pthread_mutex_unlock(&stream->lock);
    return answer;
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
