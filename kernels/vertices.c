#include "kernels/vertices.h"

#include "kernels/extreme.h"
#include "kernels/maths.h"

/* Whether x, y and z are all finite. */
INLINE bool is_placed(vec4 vertex)
{
    return vec4_dot3(vertex, vec4_of(0, 0, 0, 0)) == 0;
}

/* Keys sort as their floats do, and that of no finite float is 0. */
INLINE unsigned key_of(float value)
{
    unsigned bits = float_bits(value);
    return bits >> 31 ? ~bits : bits | 1u << 31;
}

INLINE float key_value(unsigned key)
{
    return bits_float(key >> 31 ? key & ~(1u << 31) : ~key);
}

/* Neighbouring lanes read neighbouring vertices. Past the end they read the last one again. */
INLINE int lane_index(const struct vertices *vertices, int lane, int row, int step)
{
    int index = row * BOUNDS_ROW + step * BOUNDS_LANES + lane;
    return index < vertices->count ? index : vertices->count - 1;
}

INLINE void bounds_find_box(const struct bounds_args *args, int lane, int row)
{
    vec4 low = vec4_of(INFINITY, INFINITY, INFINITY, INFINITY), high = low * -1.0f;
    for (int step = 0; step < BOUNDS_ROW / BOUNDS_LANES; step++) {
        int index = lane_index(&args->vertices, lane, row, step);
        vec4 vertex = args->has_values ? vertex_load(&args->vertices, index)
                                       : vertex_position(&args->vertices, index);
        /* What does not count becomes NaN, which loses every comparison. */
        vertex = vertex + vertex * 0.0f + vec4_of(1, 1, 1, 1) * (is_placed(vertex) ? 0 : NAN);
        for (int i = 0; i < 4; i++) {
            low[i] = vertex[i] < low[i] ? vertex[i] : low[i];
            high[i] = vertex[i] > high[i] ? vertex[i] : high[i];
        }
    }
    for (int i = 0; i < 4; i++) {
        bool has_any = low[i] <= high[i];
        raise_from_row(&args->bounds->found_low[i], has_any ? key_of(-low[i]) : 0);
        raise_from_row(&args->bounds->found_high[i], has_any ? key_of(high[i]) : 0);
    }
}

/* Half the longest side, over the axes from `first` up to `end`. */
INLINE float half_extent(const float *low, const float *high, int first, int end)
{
    float longest = 0;
    for (int i = first; i < end; i++)
        longest = fmaxf(longest, high[i] * 0.5f - low[i] * 0.5f);
    return longest;
}

/* Moving data would make a tight box wobble, so the box only grows, until the data needs less than
 * half of it. Returns whether it began anew. */
INLINE bool settle_axes(struct bounds *bounds, bool starts_afresh, int first, int end)
{
    float low[4], high[4];
    for (int i = first; i < end; i++) {
        low[i] = -key_value(bounds->found_low[i]);
        high[i] = key_value(bounds->found_high[i]);
        bounds->low[i] = fminf(bounds->low[i], low[i]);
        bounds->high[i] = fmaxf(bounds->high[i], high[i]);
    }
    if (!starts_afresh && half_extent(low, high, first, end) >=
                              half_extent(bounds->low, bounds->high, first, end) / 2)
        return false;
    for (int i = first; i < end; i++) {
        bounds->low[i] = low[i];
        bounds->high[i] = high[i];
    }
    return true;
}

INLINE void bounds_settle(const struct bounds_args *args, int x, int y)
{
    (void)x, (void)y;
    struct bounds *bounds = args->bounds;
    bool starts_afresh = args->starts_afresh || !bounds->is_set;
    bool has_places = bounds->found_high[0], has_values = bounds->found_high[3];
    if (has_places && settle_axes(bounds, starts_afresh, 0, 3))
        bounds->radius = 0;
    if (has_values)
        settle_axes(bounds, starts_afresh, 3, 4);
    bounds->is_set = has_places;
    for (int i = 0; i < 4; i++)
        bounds->found_low[i] = bounds->found_high[i] = 0;
}

INLINE void bounds_find_radius(const struct bounds_args *args, int lane, int row)
{
    /* Squares of the data's own lengths could overflow or vanish. */
    float unit = fmaxf(half_extent(args->bounds->low, args->bounds->high, 0, 3), 1e-30f);
    vec4 middle = bounds_middle(args->bounds);
    float farthest = 0;
    for (int step = 0; step < BOUNDS_ROW / BOUNDS_LANES; step++) {
        vec4 vertex =
            vertex_position(&args->vertices, lane_index(&args->vertices, lane, row, step));
        vec4 offset = (vertex - middle) * (1 / unit);
        float square = vec4_dot3(offset, offset);
        farthest = square > farthest && square < INFINITY ? square : farthest;
    }
    raise_from_row((unsigned *)&args->bounds->radius, float_bits(sqrtf(farthest) * unit));
}

/* A neighbour that is missing, or off the grid, counts as the vertex itself. */
INLINE vec4 grid_load(const struct grid_normals_args *args, int x, int y, vec4 otherwise)
{
    if (x < 0 || x >= args->width || y < 0 || y >= args->height)
        return otherwise;
    vec4 vertex = vertex_position(&args->vertices, y * args->width + x);
    return is_placed(vertex) ? vertex : otherwise;
}

INLINE void grid_normals(const struct grid_normals_args *args, int x, int y)
{
    vec4 here = grid_load(args, x, y, vec4_of(0, 0, 0, 0));
    vec4 a = grid_load(args, x, y + 1, here) - grid_load(args, x, y - 1, here);
    vec4 b = grid_load(args, x + 1, y, here) - grid_load(args, x - 1, y, here);
    vec4 normal = vec4_cross(a, b);
    float length = sqrtf(vec4_dot3(normal, normal));
    for (int i = 0; i < 3; i++)
        args->normals[3 * (y * args->width + x) + i] = length > 0 ? normal[i] / length : 0;
}

PIXEL_KERNEL(bounds_find_box, struct bounds_args)
PIXEL_KERNEL(bounds_settle, struct bounds_args)
PIXEL_KERNEL(bounds_find_radius, struct bounds_args)
PIXEL_KERNEL(grid_normals, struct grid_normals_args)
