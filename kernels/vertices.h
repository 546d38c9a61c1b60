/* A list of vertices as kernels see it, and the box that holds them. */
#pragma once

#include "kernels/kernel.h"
#include "kernels/plane.h"
#include "kernels/vertex_array.h"

/* A kernel that has a thread for each vertex runs over rows of this many. */
enum { VERTEX_ROW = 4096 };

/* What a vertex's fourth number is. A colour is RGBA8, with red in the low byte. */
enum paint { PAINT_NONE, PAINT_VALUE, PAINT_COLOUR };

/* Where a vertex's fourth number comes from. At most one has data. */
struct vertex_paint {
    struct vertex_array colours, values;
};

/* Each reads as four floats: x, y and z from the bounds' origin, and a value or a packed colour. */
struct vertices {
    unsigned char *data;
    int count;
    /* 0 if `data` holds those four, aligned to 16 bytes. Otherwise it is a user's own array, with
     * three floats every `stride` bytes, and the fourth is in `paint`. */
    int stride;
    struct vertex_paint paint;
};

/* Lives in device memory from frame to frame, and starts as zeros. Up to `radius`, it is also the
 * uniform block of surface.glsl. */
struct bounds {
    float low[4], high[4]; /* of x, y, z and the value */
    float radius;          /* around the middle of the box; 0 for one point or none */
    int is_set;
    unsigned found_low[4], found_high[4]; /* keys, while a measurement is under way */
    double origin[3];                     /* where (0, 0, 0) is in the data's own coordinates */
};

struct bounds_args {
    struct vertices vertices;
    struct bounds *bounds;
    bool has_values, starts_afresh;
};

/* The first and last run over BOUNDS_LANES columns, and a row for each BOUNDS_ROW vertices. */
enum { BOUNDS_LANES = KERNEL_BLOCK_WIDTH, BOUNDS_ROW = BOUNDS_LANES * 64 };
extern const struct kernel bounds_find_box_kernel, bounds_settle_kernel, bounds_find_radius_kernel;

/* Writes a normal, three floats, for each vertex of a grid. It runs over that grid. */
struct grid_normals_args {
    struct vertices vertices;
    int width, height;
    float *normals;
};

extern const struct kernel grid_normals_kernel;

/* The bits of the fourth number. */
INLINE unsigned vertex_paint_at(const struct vertex_paint *paint, int index)
{
    const struct vertex_array *colours = &paint->colours, *values = &paint->values;
    if (values->data && values->element == ELEMENT_F32)
        return (unsigned)element_bits(values->data + index * values->stride, 4, values->is_swapped);
    if (!colours->data)
        return values->data ? float_bits((float)vertex_array_at(values, index, 0)) : 0;
    float white = colours->element == ELEMENT_U16   ? 65535.0f
                  : colours->element <= ELEMENT_I64 ? 255.0f
                                                    : 1.0f;
    unsigned bits = 0xff000000;
    for (int c = 0; c < 3; c++)
        bits |= sample_quantize((float)vertex_array_at(colours, index, c) / white, 255) << 8 * c;
    return bits;
}

INLINE vec4 vertex_load_packed(const struct vertices *vertices, int index)
{
#ifdef __CUDACC__
    float4 vertex = ((const float4 *)vertices->data)[index];
    return vec4_of(vertex.x, vertex.y, vertex.z, vertex.w);
#else
    vec4 vertex;
    memcpy(&vertex, vertices->data + index * sizeof vertex, sizeof vertex);
    return vertex;
#endif
}

/* With 0 for the colour, whose bits may spell a subnormal number: some CPUs are slow with those. */
INLINE vec4 vertex_position(const struct vertices *vertices, int index)
{
    if (vertices->stride) {
        const float *at = (const float *)(vertices->data + (long long)index * vertices->stride);
        return vec4_of(at[0], at[1], at[2], 0);
    }
    vec4 vertex = vertex_load_packed(vertices, index);
    vertex[3] = 0;
    return vertex;
}

INLINE vec4 vertex_load(const struct vertices *vertices, int index)
{
    if (!vertices->stride)
        return vertex_load_packed(vertices, index);
    vec4 vertex = vertex_position(vertices, index);
    vertex[3] = bits_float(vertex_paint_at(&vertices->paint, index));
    return vertex;
}

INLINE float vec4_dot3(vec4 a, vec4 b)
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

INLINE vec4 vec4_cross(vec4 a, vec4 b)
{
    return vec4_of(a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0],
                   0);
}

INLINE vec4 bounds_middle(const struct bounds *bounds)
{
    const float *low = bounds->low, *high = bounds->high;
    return vec4_of(low[0], low[1], low[2], 0) * 0.5f + vec4_of(high[0], high[1], high[2], 0) * 0.5f;
}

/* The length that the camera counts in. */
INLINE float bounds_unit(const struct bounds *bounds)
{
    return bounds->radius > 0 ? bounds->radius : 1;
}
