/* From a key back to the geometry: which layer and face it names, and the place on that face. */
#pragma once

#include "kernels/world/keys.h"
#include "kernels/world/mesh.h"
#include "kernels/world/triangle.h"
#include "kernels/world/vertex_bounds.h"

enum colouring { COLOUR_AS_GIVEN, COLOUR_BY_VALUE, COLOUR_BY_HEIGHT, COLOUR_PLAIN };

enum { PALETTE_SIZE = 256 };

/* One layer of geometry. Packed colours have red in the low byte. */
struct drawn_layer {
    struct mesh mesh;
    unsigned first_number;
    struct vertex_array face_numbers; /* or no data */
    struct vertex_array normals;      /* of the vertices, or no data for flat faces */
    const struct bounds *bounds;

    enum colouring colouring;
    struct vertex_array paint; /* the colours or values */
    bool is_paint_of_faces, is_labelled;
    float white;     /* of given colours */
    double range[2]; /* of the palette; automatic if its ends are equal */
    double up[3];
    unsigned plain_colour, palette[PALETTE_SIZE];
    float shading;
};

/* All that was drawn in a picture. */
struct drawn_world {
    struct projection projection;
    struct keys keys;
    const struct drawn_layer *layers; /* in the order of their numbers */
    int layer_count;
};

/* A place on a point, a segment or a triangle. */
struct surface_point {
    const struct drawn_layer *layer;
    int index;        /* of the point or face */
    int vertex_count; /* 1, 2 or 3 */
    int vertices[3];  /* the last is repeated if there are fewer */
    vec4 weights;     /* of those */
    vec4 seen[3];     /* as projection_see() gives them; not for points */
};

/* `key` is not NO_KEY. For a face, this finds only its layer and its index. */
INLINE struct surface_point surface_find_point(const struct drawn_world *world,
                                               unsigned long long key)
{
    const struct drawn_layer *layer = world->layers + world->layer_count - 1;
    while (layer > world->layers && (unsigned)key < layer->first_number)
        layer--;
    int index = (int)((unsigned)key - layer->first_number);
    struct surface_point point = {layer, index, 1, {index, index, index}, vec4_of(1, 0, 0, 0)};
    return point;
}

/* `key` is not NO_KEY, and was drawn at (x, y), in pixels from the picture's corner. */
INLINE_ON_GPU struct surface_point surface_find(const struct drawn_world *world,
                                                unsigned long long key, float x, float y)
{
    struct surface_point point = surface_find_point(world, key);
    const struct drawn_layer *layer = point.layer;
    if (layer->mesh.corner_count == 0)
        return point;

    const struct projection *projection = &world->projection;
    vec4 corners[3];
    point.vertex_count = layer->mesh.corner_count;
    mesh_corners(&layer->mesh, point.index, point.vertices);
    UNROLLED
    for (int i = 0; i < 3; i++) {
        point.seen[i] = projection_see(projection, &layer->mesh.positions, point.vertices[i]);
        corners[i] = projection_apply(projection, point.seen[i]);
    }
    x -= projection->centre[0], y -= projection->centre[1];
    struct triangle triangle;
    if (layer->mesh.corner_count == 2)
        point.weights = segment_weights_at(corners[0], corners[1], x, y);
    else if (triangle_set_up(&triangle, corners))
        point.weights = triangle_weights_at(&triangle, x, y);
    return point;
}

INLINE int surface_nearest_vertex(const struct surface_point *point)
{
    vec4 weights = point->weights;
    return weights[0] >= greater(weights[1], weights[2]) ? point->vertices[0]
           : weights[1] >= weights[2]                    ? point->vertices[1]
                                                         : point->vertices[2];
}

/* Of an array with a row for each vertex. It works with differences from the first corner, since
 * the weights are floats and the numbers may be a survey's. */
INLINE_ON_GPU double surface_interpolate(const struct surface_point *point,
                                         const struct vertex_array *array, int component)
{
    double first = vertex_array_at(array, point->vertices[0], component), sum = first;
    if (point->vertex_count > 1)
        sum += (vertex_array_at(array, point->vertices[1], component) - first) * point->weights[1];
    if (point->vertex_count > 2)
        sum += (vertex_array_at(array, point->vertices[2], component) - first) * point->weights[2];
    return sum;
}

/* One component of what colours it. Labels are never blended. */
INLINE double surface_paint(const struct surface_point *point, int component)
{
    const struct drawn_layer *layer = point->layer;
    if (layer->is_paint_of_faces || layer->is_labelled)
        return vertex_array_at(
            &layer->paint, layer->is_paint_of_faces ? point->index : surface_nearest_vertex(point),
            component);
    return surface_interpolate(point, &layer->paint, component);
}

/* What the palette shows. */
INLINE double surface_value(const struct surface_point *point)
{
    const struct drawn_layer *layer = point->layer;
    if (layer->colouring != COLOUR_BY_HEIGHT)
        return surface_paint(point, 0);
    double height = 0;
    for (int axis = 0; axis < 3; axis++)
        if (layer->up[axis] != 0)
            height += layer->up[axis] * surface_interpolate(point, &layer->mesh.positions, axis);
    return height;
}

/* The values at the palette's ends. `bounds` are the layer's, or a copy on the host. */
INLINE void layer_palette_range(const struct drawn_layer *layer, const struct bounds *bounds,
                                double range[2])
{
    bool is_given = layer->range[0] != layer->range[1];
    range[0] = is_given ? layer->range[0] : bounds->value_low;
    range[1] = is_given ? layer->range[1] : bounds->value_high;
    if (is_given || layer->colouring != COLOUR_BY_HEIGHT)
        return;
    range[0] = range[1] = 0;
    for (int axis = 0; axis < 3; axis++) {
        double up = layer->up[axis];
        range[0] += up * (up > 0 ? bounds->core_low : bounds->core_high)[axis];
        range[1] += up * (up > 0 ? bounds->core_high : bounds->core_low)[axis];
    }
}

/* The number in the file of the polygon that it is on, or else its index. */
INLINE int surface_face(const struct surface_point *point)
{
    const struct drawn_layer *layer = point->layer;
    return layer->face_numbers.data ? (int)load_corner(&layer->face_numbers, point->index, 0)
                                    : point->index;
}

/* Of a triangle, along the camera's axes: the side from which its corners run anticlockwise. */
INLINE vec4 surface_facet(const struct surface_point *point)
{
    return vec4_unit(vec4_cross(vec4_unit(point->seen[1] - point->seen[0]),
                                vec4_unit(point->seen[2] - point->seen[0])));
}

/* Of a triangle, along the camera's axes: blended from its vertices' normals, or else `facet`. */
INLINE_ON_GPU vec4 surface_normal(const struct projection *projection,
                                  const struct surface_point *point, vec4 facet)
{
    const struct vertex_array *normals = &point->layer->normals;
    if (!normals->data)
        return facet;
    vec4 sum = vec4_of(0, 0, 0, 0);
    UNROLLED
    for (int i = 0; i < 3; i++) {
        double normal[3];
        vertex_array_load(normals, point->vertices[i], normal);
        sum = sum + vec4_unit(vec4_of((float)normal[0], (float)normal[1], (float)normal[2], 0)) *
                        point->weights[i];
    }
    sum = vec4_unit(projection_turn(projection, sum));
    return vec4_dot3(sum, sum) > 0 ? sum : facet;
}
