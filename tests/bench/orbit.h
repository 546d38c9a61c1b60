/* Times a pass at 1080p while the camera orbits, from the back end's memory to finished JPEG bytes
 * on the host, at quality 85 and 4:2:0. */
#pragma once

#include "data/frame.h"
#include "data/pass.h"

struct orbit {
    struct pass *pass;
    json_t *named; /* the values of its layers' parameters */
    /* Makes a frame of `data`. NULL for a pass that takes none. */
    struct frame *(*make_frame)(const void *data);
    const void *data;
    bool is_new_each_frame, may_draft;
};

/* Adds the median time to the row, under `key`. Closes the pass, and releases `named`. */
void orbit_measure(struct gpu *gpu, const char *key, struct orbit orbit);

struct pass *orbit_open_world(struct gpu *gpu);
