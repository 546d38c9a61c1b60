#include "kernels/world/world_shade.h"

#include "kernels/display/labels.h"

enum { NO_VALUE_COLOUR = 0x808080 };

INLINE vec4 colour_of(unsigned packed)
{
    return vec4_of(packed & 255, packed >> 8 & 255, packed >> 16 & 255, 0) * (1.0f / 255);
}

INLINE unsigned palette_colour(const struct drawn_layer *layer, double value)
{
    if (!isfinite(value))
        return NO_VALUE_COLOUR;
    if (layer->is_labelled)
        return label_colour((unsigned long long)(long long)fmin(fmax(value, -9e18), 9e18));
    double range[2];
    layer_palette_range(layer, layer->bounds, range);
    float share = range[0] != range[1] ? (float)((value - range[0]) / (range[1] - range[0])) : 0.5f;
    return layer->palette[sample_quantize(share, PALETTE_SIZE - 1)];
}

INLINE vec4 unlit_colour(const struct surface_point *point)
{
    const struct drawn_layer *layer = point->layer;
    if (layer->colouring == COLOUR_PLAIN)
        return colour_of(layer->plain_colour);
    if (layer->colouring != COLOUR_AS_GIVEN)
        return colour_of(palette_colour(layer, surface_value(point)));
    float r = 0, g = 0, b = 0;
    for (int c = 0; c < 3; c++) {
        r = g, g = b;
        b = clamp_float((float)surface_paint(point, c) / layer->white, 0, 1);
    }
    return vec4_of(r, g, b, 0);
}

/* Points have no normals. Darkening those that lie behind their neighbours in the picture shows
 * slopes and outlines all the same. */
INLINE float pixels_behind(const struct drawn_world *world, int x, int y)
{
    const struct projection *projection = &world->projection;
    float depth = key_depth(world->keys.points[y * projection->width + x]), behind = 0;
    for (int side = 0; side < 4; side++) {
        int at_x = clamp_int(x + (side == 0) - (side == 1), 0, projection->width - 1);
        int at_y = clamp_int(y + (side == 2) - (side == 3), 0, projection->height - 1);
        float other = key_depth(world->keys.points[at_y * projection->width + at_x]);
        behind += other < depth ? depth - other : 0;
    }
    return behind * projection->focal[1] / (projection->is_orthographic ? 1 : depth);
}

INLINE float point_brightness(float behind, float shading)
{
    return 1 - shading * behind / (behind + 12);
}

/* Both sides are lit alike, by lamps that move with the camera. */
INLINE vec4 light_triangle(const struct projection *projection, const struct surface_point *point,
                           vec4 colour)
{
    vec4 weights = point->weights;
    vec4 place =
        point->seen[0] * weights[0] + point->seen[1] * weights[1] + point->seen[2] * weights[2];
    vec4 to_eye = projection->is_orthographic ? vec4_of(0, 0, -1, 0) : vec4_unit(place) * -1.0f;
    vec4 facet = surface_facet(point);
    facet = facet * (vec4_dot3(facet, to_eye) < 0 ? -1.0f : 1.0f);
    vec4 normal = surface_normal(projection, point, facet);
    normal = normal * (vec4_dot3(normal, facet) < 0 ? -1.0f : 1.0f);

    vec4 to_lamp = vec4_of(-0.4897f, -0.6856f, -0.5387f, 0);
    float light = 0.06f + 0.82f * greater(vec4_dot3(normal, to_lamp), 0) +
                  0.2f * greater(vec4_dot3(normal, to_eye), 0);
    float gloss = 0.2f * raised(vec4_dot3(normal, vec4_unit(to_lamp + to_eye)), 60);
    float shading = point->layer->shading;
    colour = colour * (1 + (light - 1) * shading) + vec4_of(1, 1, 1, 0) * (gloss * shading);
    return vec4_of(lesser(colour[0], 1), lesser(colour[1], 1), lesser(colour[2], 1), 0);
}

INLINE_ON_GPU vec4 shade_sample(const struct drawn_world *world, unsigned long long key, int x,
                                int y, int sample)
{
    struct surface_point point = surface_find(world, key, (float)x + 0.5f + sample_x(sample),
                                              (float)y + 0.5f + sample_y(sample));
    vec4 colour = unlit_colour(&point);
    int corner_count = point.layer->mesh.corner_count;
    if (corner_count == 2 || point.layer->shading == 0)
        return colour;
    return corner_count == 3
               ? light_triangle(&world->projection, &point, colour)
               : colour * point_brightness(pixels_behind(world, x, y), point.layer->shading);
}

/* The key of a sample, or NO_KEY if the backdrop is nearer. Its depth is scaled as keys' are. */
INLINE unsigned long long visible_key(const struct drawn_world *world, long long pixel, int sample,
                                      float backdrop)
{
    unsigned long long key = keys_at(&world->keys, pixel, sample);
    return key_depth(key) < backdrop ? key : NO_KEY;
}

/* Whether no face touches any of a pixel's samples, as is so for much of most pictures. */
INLINE bool has_no_face(const struct keys *keys, long long pixel)
{
    unsigned long long all = NO_KEY;
    for (int sample = 0; keys->faces && sample < keys->samples; sample++)
        all &= keys->faces[pixel * keys->samples + sample];
    return all == NO_KEY;
}

/* Whatever covers several of a pixel's samples is shaded once, at the first. */
INLINE void world_shade(const struct world_shade_args *args, int x, int y)
{
    const struct drawn_world *world = &args->world;
    const struct projection *projection = &world->projection;
    long long pixel = (long long)y * projection->width + x;
    double far = backdrop_depth(&args->backdrop, projection, x, y);
    float limit = (float)(far * projection->inverse_reach);
    int samples = has_no_face(&world->keys, pixel) ? 1 : world->keys.samples;
    vec4 sum = vec4_of(0, 0, 0, 0);
    for (unsigned sample = 0, left = (1u << samples) - 1; left; sample++) {
        if (!(left >> sample & 1))
            continue;
        unsigned long long key = visible_key(world, pixel, (int)sample, limit);
        float share = 0;
        for (int other = (int)sample; other < samples; other++)
            if ((unsigned)visible_key(world, pixel, other, limit) == (unsigned)key) {
                left &= ~(1u << other);
                share++;
            }
        sum = sum + (key == NO_KEY ? backdrop_colour(&args->backdrop, projection, x, y)
                                   : shade_sample(world, key, x, y, (int)sample)) *
                        (share / (float)samples);
    }
    sum[3] = 1;
    plane_store(&args->colour, x, y, sum);
    if (!args->depth)
        return;
    unsigned long long key = visible_key(world, pixel, 0, limit);
    args->depth[pixel] = (float)(key == NO_KEY ? far : key_depth(key) / projection->inverse_reach);
}

INLINE void world_shade_points(const struct world_shade_args *args, int x, int y)
{
    const struct drawn_world *world = &args->world;
    const float *background = args->backdrop.colour;
    unsigned long long key = world->keys.points[y * world->projection.width + x];
    vec4 colour = vec4_of(background[0], background[1], background[2], 1);
    if (key != NO_KEY) {
        float behind = pixels_behind(world, x, y);
        struct surface_point point = surface_find_point(world, key);
        colour = unlit_colour(&point) * point_brightness(behind, point.layer->shading);
    }
    colour[3] = 1;
    plane_store(&args->colour, x, y, colour);
}

INLINE void world_clear(const struct world_shade_args *args, int x, int y)
{
    const float *background = args->backdrop.colour;
    plane_store(&args->colour, x, y, vec4_of(background[0], background[1], background[2], 1));
    if (args->depth)
        args->depth[(long long)y * args->world.projection.width + x] = FLOAT_INFINITY;
}

INLINE_ON_GPU void store_if_wanted(const struct plane *plane, int x, int y, vec4 value)
{
    if (plane->shape.channels)
        plane_store(plane, x, y, value);
}

INLINE void store_index(const struct raster *raster, int x, int y, int index)
{
    if (raster->data)
        *(int *)raster_address(raster, x, y, 0) = index;
}

INLINE void world_measure(const struct world_measure_args *args, int x, int y)
{
    const struct projection *projection = &args->world.projection;
    long long pixel = (long long)y * projection->width + x;
    unsigned long long key = keys_at(&args->world.keys, pixel, 0);
    float depth = args->depths[pixel];
    bool is_hit = depth < FLOAT_INFINITY;
    vec4 normal = vec4_of(0, 0, 0, 0), weights = normal;
    int index = -1, face = -1;
    if ((float)(key_depth(key) / projection->inverse_reach) <= depth) {
        struct surface_point point =
            surface_find(&args->world, key, (float)x + 0.5f, (float)y + 0.5f);
        is_hit = true;
        index = point.index;
        face = surface_face(&point);
        if (point.layer->mesh.corner_count > 0)
            weights = point.weights;
        if (point.layer->mesh.corner_count == 3) {
            vec4 seen = surface_normal(projection, &point, surface_facet(&point));
            for (int axis = 0; axis < 3; axis++)
                normal = normal + projection_axis(projection, axis) * seen[axis];
        }
    }
    store_if_wanted(&args->depth, x, y, vec4_of(is_hit ? depth : 0, 0, 0, 0));
    store_if_wanted(&args->mask, x, y, vec4_of(is_hit, 0, 0, 0));
    store_if_wanted(&args->normal, x, y, normal);
    store_if_wanted(&args->barycentric, x, y, weights);
    store_index(&args->index, x, y, index);
    store_index(&args->face, x, y, face);
}

INLINE void world_pick(const struct world_pick_args *args, int column, int row)
{
    (void)column, (void)row;
    const struct drawn_world *world = &args->world;
    const struct projection *projection = &world->projection;
    struct world_pick pick = {-1, -1, -1,
                              backdrop_depth(&args->backdrop, projection, args->x, args->y)};
    unsigned long long key = visible_key(world, (long long)args->y * projection->width + args->x, 0,
                                         (float)(pick.depth * projection->inverse_reach));
    if (key != NO_KEY) {
        struct surface_point point =
            surface_find(world, key, (float)args->x + 0.5f, (float)args->y + 0.5f);
        enum colouring colouring = point.layer->colouring;
        pick.layer = (int)(point.layer - world->layers);
        pick.index = point.index;
        pick.face = surface_face(&point);
        pick.depth = key_depth(key) / projection->inverse_reach;
        UNROLLED
        for (int i = 0; i < 3; i++) {
            pick.position[i] = surface_interpolate(&point, &point.layer->mesh.positions, i);
            pick.values[i] = colouring == COLOUR_AS_GIVEN ? surface_paint(&point, i) : 0;
        }
        if (colouring == COLOUR_BY_VALUE || colouring == COLOUR_BY_HEIGHT)
            pick.values[0] = surface_value(&point);
    }
    *args->pick = pick;
}

PIXEL_KERNEL(world_shade, struct world_shade_args)
PIXEL_KERNEL(world_shade_points, struct world_shade_args)
PIXEL_KERNEL(world_clear, struct world_shade_args)
PIXEL_KERNEL(world_measure, struct world_measure_args)
PIXEL_KERNEL(world_pick, struct world_pick_args)
