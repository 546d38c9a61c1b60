/* Slices an array that is on the host or unread. Any thread may do so, one at a time. */
#pragma once

#include "passes/slicer/slicing.h"

struct host_slice {
    /* What is asked for. */
    struct array array;
    struct slicing slicing;
    double slab_bytes;        /* a projection reads about this much at a time */
    atomic_bool is_cancelled; /* another thread may set this, to end a long projection early */

    /* The last box that was read of an unread array. It may be handed on to the next slice. */
    struct array cache;
    struct box cache_box;

    /* The result. `frame` is the array, unless this frame of a series is unlike the others. */
    struct array plane, frame;
    struct slicing frame_slicing;
};

/* Whether making it reads no file, and takes about as long as showing the picture will. */
bool host_slice_is_quick(const struct host_slice *slice);

bool host_slice_make(struct host_slice *slice, struct error *error);
void host_slice_release(struct host_slice *slice);
