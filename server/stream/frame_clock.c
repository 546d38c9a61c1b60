#include "stream/frame_clock.h"

#include "base/clock.h"
#include "base/memory.h"

/* A stream that nobody watched for an hour goes on from where it was. */
#define LONGEST_STEP SECOND

static double step_length(const struct frame_clock *clock, const struct settings *settings,
                          int64_t now)
{
    if (clock->is_fixed || settings->is_paused || !clock->last_tick)
        return clock->interval * settings->speed;
    return (double)MIN(now - clock->last_tick, LONGEST_STEP) / SECOND * settings->speed;
}

unsigned frame_clock_tick(struct frame_clock *clock, const struct settings *settings, int64_t now)
{
    struct moment last = clock->moment, *next = &clock->moment;
    bool starts = !clock->has_started || settings->restarts;
    unsigned changed = input_compare(&clock->input, &settings->input);
    clock->input = settings->input;
    *next = settings->input.moment;
    next->is_advancing = starts || settings->steps || !settings->is_paused;
    next->delta = next->is_advancing ? step_length(clock, settings, now) : last.delta;
    next->time = starts ? clock->start : last.time + (next->is_advancing ? next->delta : 0);
    if (settings->sets_time)
        next->time = settings->time;
    next->index = starts ? 0 : last.index % (INT32_MAX - 1) + next->is_advancing;
    /* Passes with feedback set their state up in frame 0, and so must not skip it. */
    if (settings->sets_index && !(starts && clock->has_feedback))
        next->index = settings->index;
    clock->has_started = true;
    clock->last_tick = settings->is_paused ? 0 : now;
    bool moves = next->is_advancing || settings->sets_time || settings->sets_index;
    return changed | (moves ? USES_TIME : 0);
}
