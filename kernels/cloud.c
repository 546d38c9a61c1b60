#include "kernels/cloud.h"

#include "kernels/extreme.h"

INLINE float along(const float axis[4], vec4 point)
{
    return axis[0] * point[0] + axis[1] * point[1] + axis[2] * point[2] + axis[3];
}

INLINE void cloud_splat(const struct cloud_args *args, int column, int row)
{
    int index = row * VERTEX_ROW + column;
    if (index >= args->vertices.count)
        return;
    const struct camera *camera = &args->camera;
    vec4 point = vertex_position(&args->vertices, index);
    point = (point - bounds_middle(args->bounds)) * (1 / bounds_unit(args->bounds));
    float depth = along(camera->axes[2], point), scale = camera->focal_length / depth;
    float x = along(camera->axes[0], point) * scale + args->width * 0.5f;
    float y = along(camera->axes[1], point) * scale + args->height * 0.5f;
    /* A point that is not finite fails this too. */
    if (depth >= camera->near && x >= 0 && x < args->width && y >= 0 && y < args->height)
        lower_to(&args->centres[(int)y * args->width + (int)x],
                 (unsigned long long)float_bits(depth) << 32 | (unsigned)index);
}

INLINE bool is_inside(const struct cloud_args *args, int x, int y)
{
    return x >= 0 && x < args->width && y >= 0 && y < args->height;
}

INLINE void cloud_widen(const struct cloud_args *args, int x, int y)
{
    unsigned long long key = args->centres[y * args->width + x];
    int size = args->point_size;
    for (int row = 0; key != NO_POINT && row < size; row++)
        for (int column = 0; column < size; column++) {
            int across = 2 * column + 1 - size, down = 2 * row + 1 - size; /* in half pixels */
            int to_x = x + column - size / 2, to_y = y + row - size / 2;
            if (across * across + down * down <= size * size && is_inside(args, to_x, to_y))
                lower_to(&args->discs[to_y * args->width + to_x], key);
        }
}

INLINE float key_depth(unsigned long long key)
{
    return bits_float((unsigned)(key >> 32));
}

INLINE unsigned palette_colour(const struct cloud_args *args, vec4 vertex, int axis, float sign)
{
    float low = args->bounds->low[axis], high = args->bounds->high[axis];
    float value = axis == 0 ? vertex[0] : axis == 1 ? vertex[1] : axis == 2 ? vertex[2] : vertex[3];
    if (value * 0 != 0)
        return NO_VALUE_COLOUR;
    float share = high > low ? (value - low) / (high - low) : 0.5f;
    return args->palette[sample_quantize(sign > 0 ? share : 1 - share, PALETTE_SIZE - 1)];
}

INLINE unsigned point_colour(const struct cloud_args *args, int index)
{
    vec4 vertex = vertex_load(&args->vertices, index);
    switch (args->colouring) {
    case COLOUR_PACKED:
        return float_bits(vertex[3]);
    case COLOUR_BY_VALUE:
        return palette_colour(args, vertex, 3, 1);
    case COLOUR_BY_HEIGHT:
        return palette_colour(args, vertex, args->camera.up_axis, args->camera.up_sign);
    default:
        return PLAIN_COLOUR;
    }
}

/* Points have no normals. Darkening those that lie behind their neighbours in the picture shows
 * slopes and outlines all the same. */
INLINE float point_brightness(const struct cloud_args *args, int x, int y, float depth)
{
    float behind = 0;
    for (int side = 0; side < 4; side++) {
        int at_x = x + (side == 0) - (side == 1), at_y = y + (side == 2) - (side == 3);
        /* The depth of NO_POINT is NaN. */
        float other =
            is_inside(args, at_x, at_y) ? key_depth(args->discs[at_y * args->width + at_x]) : depth;
        behind += other < depth ? depth - other : 0;
    }
    float pixels = behind * args->camera.focal_length / depth;
    return 1 - args->shading * pixels / (pixels + 12);
}

INLINE void store_if_wanted(const struct plane *plane, int x, int y, float value)
{
    if (plane->shape.channels)
        plane_store(plane, x, y, vec4_of(value, value, value, 1));
}

INLINE void cloud_resolve(const struct cloud_args *args, int x, int y)
{
    unsigned long long key = args->discs[y * args->width + x];
    bool is_hit = key != NO_POINT;
    int index = (int)(unsigned)key;
    vec4 colour = vec4_of(args->background[0], args->background[1], args->background[2], 1);
    if (is_hit) {
        unsigned packed = point_colour(args, index);
        colour = vec4_of(packed & 255, packed >> 8 & 255, packed >> 16 & 255, 0) *
                 (point_brightness(args, x, y, key_depth(key)) / 255);
        colour[3] = 1;
    }
    plane_store(&args->outputs[CLOUD_COLOUR], x, y, colour);
    store_if_wanted(&args->outputs[CLOUD_DEPTH], x, y,
                    is_hit ? key_depth(key) * bounds_unit(args->bounds) : 0);
    store_if_wanted(&args->outputs[CLOUD_MASK], x, y, is_hit);
    store_if_wanted(&args->outputs[CLOUD_INDEX], x, y, (float)index);
}

PIXEL_KERNEL(cloud_splat, struct cloud_args)
PIXEL_KERNEL(cloud_widen, struct cloud_args)
PIXEL_KERNEL(cloud_resolve, struct cloud_args)
