/* Which keys and buttons are down, so that each press is followed by exactly one release. The
 * server keeps one for each viewer, and the library one for its server. */
#pragma once

#include <stdbool.h>

#include "publish_input.h"

/* All zeros holds nothing. */
struct held_input {
    uint32_t buttons; /* a bit for each */
    char keys[WIRE_MOST_KEYS_DOWN][WIRE_KEY_BYTES];
    int key_count;
    struct wire_event last; /* which says where the pointer is */
};

/* Takes note of an event, and sets its `is_pressed`. False if it should be dropped: it presses what
 * is down, releases what is not, or presses a key too many. */
bool held_input_follow(struct held_input *held, struct wire_event *event);

/* Whether a full queue may drop the event. Without a release, its key would stay down. */
static inline bool event_may_be_dropped(const struct wire_event *event)
{
    return event->kind != WIRE_UP && event->kind != WIRE_KEYUP && event->kind != WIRE_RESIZE;
}

/* Gives the event that releases one of those that are down. False if there is none. */
bool held_input_next_release(const struct held_input *held, struct wire_event *release);
