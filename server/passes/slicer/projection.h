/* Projects an array along one axis, on the host or on the device, wherever the array is. */
#pragma once

#include "gpu/gpu.h"
#include "passes/slicer/slicing.h"

struct projection {
    /* The caller sets these, and zeroes the rest. */
    int axis;
    enum axis_role role;
    struct missing missing;
    bool has_parts;            /* it will be given several parts, which are on the host */
    struct gpu *gpu;           /* for a part that is on the device, */
    struct gpu_buffer *buffer; /* whose result goes here, */
    struct gpu_buffer *pieces; /* and those of the pieces of a long axis here */

    struct array result; /* it has one entry along the axis */
    struct blob *totals;
};

/* Adds a stretch of the axis to the result. The parts are in this machine's byte order, and are
 * alike but for their length along the axis. On the device, the work is queued. */
bool projection_add(struct projection *projection, const struct array *part, struct error *error);

/* Moves the result to `array`, whose old content is released. */
void projection_finish(struct projection *projection, struct array *array);

void projection_release(struct projection *projection);

/* What stands for no data in the result. */
struct missing projection_missing(enum axis_role role, struct missing missing);
