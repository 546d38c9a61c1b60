/* Turns updates of the pointer into the events that a program gets. Programs use them as indices,
 * so they always lie inside the array: a press outside is no event, and a drag is clamped. */
#pragma once

#include "proto/publish_wire.h"
#include "stream/run.h"

/* All zeros is a pointer that is not pressed. */
struct pointer_tracker {
    bool is_pressed;
    bool began_outside; /* so nothing is told until after the release */
    struct wire_event last;
};

/* Turns the place of a captured event from shares of the picture into a column and a row. */
void pointer_place_captured(struct wire_event *event, const struct pointer_space *space);

/* Returns whether the update is an event, which is then `tracker->last`. */
bool pointer_track(struct pointer_tracker *tracker, const double at[2], bool is_pressed,
                   const struct pointer_space *space);
