/* Measures geometry on the device: its box, the range of a value, and what is wrong with it.
 *
 * A few strays far from the rest should not decide what the camera frames. A sample of the vertices
 * gives the box that holds all but the outer 2% along each axis. A stray is a vertex that lies
 * farther outside that box than the box's longest side. The others are the core. */
#pragma once

#include "kernels/world/mesh.h"

enum { BOUNDS_SAMPLES = 512, BOUNDS_TRIMMED_SHARE = 50 };

/* An interval is empty, with its low end above its high one, if there was nothing to measure. */
struct bounds {
    double low[3], high[3];
    double core_low[3], core_high[3];
    double value_low, value_high;
    double radius; /* of the core, around its box's middle; set only by bounds_find_radius */
    int has_bad_vertices, has_bad_faces;
};

/* In device memory. It starts as zeros. */
struct bounds_state {
    double samples[3][BOUNDS_SAMPLES];
    double trimmed[3][2];
    /* The greatest of minus each number, and of each number, as keys. 0 is none. */
    unsigned long long core[3][2], strays[3][2], values[2], radius;
    int has_bad_vertices, has_bad_faces;
    struct bounds found;
};

struct bounds_args {
    struct mesh mesh;
    struct vertex_array values;
    int value_count;
    struct bounds_state *state;
    struct bounds *on_host; /* gets a copy of what was found */
};

/* Whether bounds_find_box finds the range too, and bounds_find_range need not run. */
INLINE bool bounds_read_layer_values_along(const struct bounds_args *args)
{
    return args->value_count == args->mesh.count &&
           vertex_array_holds(&args->mesh.positions, ELEMENT_F32) &&
           vertex_array_holds(&args->values, ELEMENT_F32);
}

enum { BOUNDS_LANES = KERNEL_BLOCK_WIDTH, BOUNDS_ROW = BOUNDS_LANES * 64 };

/* In this order. The first runs over BOUNDS_SAMPLES by 1, and the second over that by 3. */
extern const struct kernel bounds_sample_kernel, bounds_trim_kernel;

/* Over BOUNDS_LANES columns, and a row for each BOUNDS_ROW vertices, values or faces. */
extern const struct kernel bounds_find_box_kernel, bounds_find_range_kernel,
    bounds_check_faces_kernel;

/* Over 1 by 1: fills `found` and `on_host`. */
extern const struct kernel bounds_finish_kernel;

/* After that, and like bounds_find_box. Then finish again. */
extern const struct kernel bounds_find_radius_kernel;
