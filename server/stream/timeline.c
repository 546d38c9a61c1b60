#include "stream/timeline.h"

#include <string.h>

#include "base/clock.h"
#include "base/memory.h"

/* A stream that nobody watched for an hour goes on from where it was. */
#define LONGEST_STEP SECOND

static unsigned compare_hands(const struct moment *a, const struct moment *b)
{
    bool pointer_differs = a->pointer[0] != b->pointer[0] || a->pointer[1] != b->pointer[1] ||
                           a->is_pressed != b->is_pressed || a->was_just_pressed ||
                           b->was_just_pressed;
    bool keys_differ = memcmp(a->key_down, b->key_down, KEY_COUNT) != 0 ||
                       memcmp(a->key_toggled, b->key_toggled, KEY_COUNT) != 0 ||
                       memcmp(a->key_just_pressed, b->key_just_pressed, KEY_COUNT) != 0;
    return (pointer_differs ? USES_POINTER : 0) | (keys_differ ? USES_KEYS : 0);
}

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
    *next = settings->hands;
    next->is_advancing = starts || settings->steps || !settings->is_paused;
    next->delta = next->is_advancing ? step_length(timeline, settings, now) : last.delta;
    next->time = starts ? timeline->start : last.time + (next->is_advancing ? next->delta : 0);
    next->index = starts ? 0 : last.index % (INT32_MAX - 1) + next->is_advancing;
    timeline->has_started = true;
    timeline->last_tick = settings->is_paused ? 0 : now;
    return compare_hands(&last, next) | (next->is_advancing ? USES_TIME : 0);
}
