/* One frame's copy of a stream's controls, which the render thread reads with no lock. */
#pragma once

#include "stream/input.h"
#include "stream/seek.h"
#include "view/display.h"

struct settings {
    uint32_t revision;
    struct value *values;        /* as they were set, starting with the chain's */
    const struct value *display; /* within them */
    json_t *named;               /* those of layers. It is replaced only when it differs */
    uint64_t version;            /* of those values; never 0 */
    int view_width, view_height;
    bool view_is_chosen; /* if not, the picture takes the data's size */

    bool is_paused, restarts, steps;
    bool sets_time, sets_index; /* of the clock, to these: */
    double speed, time;
    int index;

    struct seek seek;
    bool pins, unpins;
    enum comparison comparison;
    float wipe;

    struct input input;
};
