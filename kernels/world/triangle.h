/* A triangle in the picture, as three edge functions in homogeneous coordinates (after Olano and
 * Greer, 1997). They hold for a triangle that reaches behind the eye too, so none is clipped. */
#pragma once

#include "kernels/world/projection.h"

struct triangle {
    /* Each is opposite the corner of its number. Dotted with (x, y, 1), in pixels from the
     * picture's centre, it is that corner's weight but for a common factor, and negative outside.
     */
    vec4 edges[3];
    vec4 depths;
};

/* The ends are taken in the same order from either side, so two neighbours get functions that
 * differ only in sign. Their difference keeps a short edge precise. */
INLINE vec4 edge_function(vec4 a, vec4 b)
{
    bool is_in_order = a[0] != b[0] ? a[0] < b[0] : a[1] != b[1] ? a[1] < b[1] : a[2] < b[2];
    vec4 first = is_in_order ? a : b, second = is_in_order ? b : a;
    return vec4_cross(first, second - first) * (is_in_order ? 1.0f : -1.0f);
}

/* The corners are from projection_apply(). Returns false if the triangle covers nothing. */
INLINE bool triangle_set_up(struct triangle *triangle, const vec4 corners[3])
{
    UNROLLED
    for (int i = 0; i < 3; i++)
        triangle->edges[i] = edge_function(corners[(i + 1) % 3], corners[(i + 2) % 3]);
    float orientation = vec4_dot3(triangle->edges[0], corners[0]);
    UNROLLED
    for (int i = 0; i < 3; i++)
        triangle->edges[i] = triangle->edges[i] * (orientation < 0 ? -1.0f : 1.0f);
    triangle->depths = vec4_of(corners[0][3], corners[1][3], corners[2][3], 0);
    return orientation != 0 && is_finite(orientation);
}

INLINE vec4 triangle_edges_at(const struct triangle *triangle, float x, float y)
{
    vec4 values = vec4_of(0, 0, 0, 0);
    UNROLLED
    for (int i = 0; i < 3; i++) {
        vec4 edge = triangle->edges[i];
        values[i] = multiply_add(edge[0], x, multiply_add(edge[1], y, edge[2]));
    }
    return values;
}

/* The corners' shares of the point that is seen there, which add up to 1. */
INLINE vec4 triangle_weights_at(const struct triangle *triangle, float x, float y)
{
    vec4 weights = triangle_edges_at(triangle, x, y);
    UNROLLED
    for (int i = 0; i < 3; i++)
        weights[i] = greater(weights[i], 0);
    float sum = weights[0] + weights[1] + weights[2];
    return sum > 0 && is_finite(sum) ? weights / sum : vec4_of(1, 0, 0, 0);
}

/* The way that a segment runs in the picture, of length 1. */
INLINE vec4 segment_direction(vec4 a, vec4 b)
{
    vec4 along = vec4_unit(vec4_of(b[0] * a[2] - a[0] * b[2], b[1] * a[2] - a[1] * b[2], 0, 0));
    return along[0] != 0 || along[1] != 0 ? along : vec4_of(1, 0, 0, 0);
}

/* The ends' shares of the point of a segment that is seen nearest to (x, y). */
INLINE vec4 segment_weights_at(vec4 a, vec4 b, float x, float y)
{
    vec4 along = segment_direction(a, b);
    float to_a = (a[0] - x * a[2]) * along[0] + (a[1] - y * a[2]) * along[1];
    float to_b = (b[0] - x * b[2]) * along[0] + (b[1] - y * b[2]) * along[1];
    float share = clamp_float(to_a / (to_a - to_b), 0, 1);
    return vec4_of(1 - share, share, 0, 0);
}
