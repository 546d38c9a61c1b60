/* Makes the vertices that are drawn from arrays of positions and colours, as they came. */
#pragma once

#include "kernels/vertices.h"

/* It runs over VERTEX_ROW columns, and as many rows as the vertices need. */
struct vertex_pack_args {
    struct vertex_array positions;
    struct vertex_paint paint;
    const double *origin;
    struct vertices to;
};

/* Over 1x1: gives the bounds a new origin, and moves their box so that it stays where it was in
 * the data's coordinates. The origin is that of `positions` if they have data. */
struct bounds_rebase_args {
    struct bounds *bounds;
    double origin[3];
    struct vertex_array positions;
    int count;
};

extern const struct kernel vertex_pack_kernel, bounds_rebase_kernel;
