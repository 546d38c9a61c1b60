#include "stream/timeline.h"

#include "base/clock.h"
#include "base/memory.h"

/* A stream that nobody watched for an hour goes on from where it was. */
#define LONGEST_STEP SECOND

static double step_length(const struct timeline *timeline, const struct settings *settings,
                          int64_t now)
{
    if (timeline->is_fixed || settings->is_paused || !timeline->last_tick)
        return timeline->interval * settings->speed;
    return (double)MIN(now - timeline->last_tick, LONGEST_STEP) / SECOND * settings->speed;
}

unsigned timeline_tick(struct timeline *timeline, const struct settings *settings, int64_t now)
{
    struct moment last = timeline->moment, *next = &timeline->moment;
    bool starts = !timeline->has_started || settings->restarts;
    unsigned changed = input_compare(&timeline->input, &settings->input);
    timeline->input = settings->input;
    *next = settings->input.moment;
    next->is_advancing = starts || settings->steps || !settings->is_paused;
    next->delta = next->is_advancing ? step_length(timeline, settings, now) : last.delta;
    next->time = starts ? timeline->start : last.time + (next->is_advancing ? next->delta : 0);
    if (settings->sets_time)
        next->time = settings->time;
    next->index = starts ? 0 : last.index % (INT32_MAX - 1) + next->is_advancing;
    /* Passes with feedback set their state up in frame 0, and so must not skip it. */
    if (settings->sets_index && !(starts && timeline->has_feedback))
        next->index = settings->index;
    timeline->has_started = true;
    timeline->last_tick = settings->is_paused ? 0 : now;
    bool moves = next->is_advancing || settings->sets_time || settings->sets_index;
    return changed | (moves ? USES_TIME : 0);
}
