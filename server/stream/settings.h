/* One frame's copy of a stream's controls, which the render thread reads with no lock. */
#pragma once

#include <stdlib.h>

#include "stream/input.h"
#include "stream/seek.h"
#include "view/display.h"

struct settings {
    uint32_t revision;
    struct value *values;        /* as they were set, starting with the chain's */
    const struct value *display; /* within them */
    json_t *named;               /* those of layers. It is replaced only when it differs */
    /* Versions are never 0. They let a frame fit only the parameters that a change can concern. */
    uint64_t version;         /* of all those values */
    uint64_t *changed_in;     /* the version in which each of `values` last changed */
    uint64_t display_version; /* the same for any of the display's */
    uint64_t common_version;  /* and for the list itself, `named`, and the stream's own values */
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

static inline void settings_release(struct settings *settings)
{
    free(settings->values);
    free(settings->changed_in);
    json_decref(settings->named);
}
