/* The camera as kernels see it.
 *
 * Drawing is done in floats, in which a survey's coordinates would snap to a grid of half a metre.
 * So each position first has the point that the camera looks at subtracted, in its own precision.
 * It is then divided by the distance to that point, so that data of any scale neither overflows nor
 * vanishes. */
#pragma once

#include "kernels/maths.h"
#include "kernels/vertex_array.h"

struct projection {
    double origin[3];     /* straight ahead of the eye, at z = 1 */
    double inverse_reach; /* of the distance to it, in the data's units */
    /* The same for positions that are floats: the origin rounded, and what that lost, scaled. */
    float rounded_origin[3], rounding[3], rounded_inverse;
    float axes[3][3]; /* right, down and forward */
    float focal[2], centre[2];
    float near;
    bool is_orthographic;
    int width, height;
};

/* Two triangles that share an edge must compute the same numbers for it, or a gap may open between
 * them. These two leave the compiler no choice of what to fuse. */
INLINE float multiply(float a, float b)
{
#ifdef __CUDACC__
    return __fmul_rn(a, b);
#else
    return a * b;
#endif
}

INLINE float multiply_add(float a, float b, float c)
{
#ifdef __CUDACC__
    return fmaf(a, b, c);
#else
    return a * b + c;
#endif
}

INLINE float vec4_dot3(vec4 a, vec4 b)
{
    return multiply_add(a[0], b[0], multiply_add(a[1], b[1], multiply(a[2], b[2])));
}

INLINE vec4 vec4_cross(vec4 a, vec4 b)
{
    return vec4_of(multiply_add(a[1], b[2], -multiply(a[2], b[1])),
                   multiply_add(a[2], b[0], -multiply(a[0], b[2])),
                   multiply_add(a[0], b[1], -multiply(a[1], b[0])), 0);
}

/* Zeros if it has no direction. */
INLINE vec4 vec4_unit(vec4 a)
{
    float length = vector_length(a[0], a[1], a[2]);
    return length > 0 && is_finite(length) ? a / length : vec4_of(0, 0, 0, 0);
}

INLINE vec4 projection_axis(const struct projection *projection, int axis)
{
    const float *direction = projection->axes[axis];
    return vec4_of(direction[0], direction[1], direction[2], 0);
}

/* A direction in the data's axes, along the camera's. */
INLINE vec4 projection_turn(const struct projection *projection, vec4 direction)
{
    return vec4_of(vec4_dot3(projection_axis(projection, 0), direction),
                   vec4_dot3(projection_axis(projection, 1), direction),
                   vec4_dot3(projection_axis(projection, 2), direction), 0);
}

/* How far a vertex is to the right of the eye, below it and ahead of it. */
INLINE vec4 projection_see(const struct projection *projection,
                           const struct vertex_array *positions, int vertex)
{
    vec4 offset = vec4_of(0, 0, 0, 0);
    if (vertex_array_holds(positions, ELEMENT_F32)) {
        UNROLLED
        for (int i = 0; i < 3; i++)
            offset[i] = multiply_add((float)vertex_array_as(positions, vertex, i, ELEMENT_F32) -
                                         projection->rounded_origin[i],
                                     projection->rounded_inverse, projection->rounding[i]);
    } else {
        double position[3];
        vertex_array_load(positions, vertex, position);
        UNROLLED
        for (int i = 0; i < 3; i++)
            offset[i] = (float)((position[i] - projection->origin[i]) * projection->inverse_reach);
    }
    return projection_turn(projection, offset) + vec4_of(0, 0, 1, 0);
}

/* (x, y, w, z), where x / w and y / w are pixels from the picture's centre. */
INLINE vec4 projection_apply(const struct projection *projection, vec4 seen)
{
    return vec4_of(multiply(seen[0], projection->focal[0]), multiply(seen[1], projection->focal[1]),
                   projection->is_orthographic ? 1 : seen[2], seen[2]);
}
