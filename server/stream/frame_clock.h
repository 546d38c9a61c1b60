/* A stream's clock. It runs only while frames are rendered. */
#pragma once

#include "stream/settings.h"

struct frame_clock {
    double start;      /* the first frame's time, in seconds */
    double interval;   /* between frames that do not follow the wall clock */
    bool is_fixed;     /* no frame follows the wall clock */
    bool has_feedback; /* see chain_has_feedback() */

    struct moment moment;
    struct input input;
    bool has_started;
    int64_t last_tick; /* by clock_now(); 0 after a pause */
};

/* Moves `moment` on to the next frame. Returns what changed, as `enum pass_uses`. */
unsigned frame_clock_tick(struct frame_clock *clock, const struct settings *settings, int64_t now);
