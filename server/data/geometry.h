/* Geometry is vertices in space, and perhaps triangles or line segments between them. Its arrays
 * stay as they came, each on the host or on the GPU. It is filled once, and then shared between
 * threads by reference counting.
 *
 * Shapes and types are checked here. Values are not, since an array on the GPU cannot be read: a
 * position may be NaN, and a corner may name no vertex. Whoever reads them checks them. */
#pragma once

#include "base/text.h"
#include "data/array.h"

enum {
    GEOMETRY_MAX_VERTICES = 1 << 28,
    GEOMETRY_MAX_FACES = 1 << 28,
    GEOMETRY_MAX_ATTRIBUTES = 128,
};

/* The attributes that have a meaning of their own. Any other with one component can be chosen to
 * colour the geometry. A colour has 3 or 4 components, and white is 1 in floats, 65535 in uint16,
 * and 255 in other integers, unless the array's appearance has a range. */
#define ATTRIBUTE_COLOUR "color"
#define ATTRIBUTE_VALUE "value"   /* one component, for a colour map */
#define ATTRIBUTE_NORMAL "normal" /* three, of any length */

/* One number or several for each vertex, or for each triangle or segment. */
struct attribute {
    char name[NAME_SIZE];
    bool is_of_faces;
    struct array values; /* N, or N x K */
};

struct geometry {
    uint64_t version; /* unique in the process: a key for caches */
    int count;        /* of vertices */
    struct array positions;

    /* The triangles or segments. Both are called faces here. */
    int face_count;
    int corner_count;     /* of each: 3 or 2, or 0 for points alone */
    struct array corners; /* face_count x corner_count; no array if segment i joins 2i and 2i + 1 */
    int grid_width;       /* if not 0, there are no corners: see geometry_join_grid() */
    /* For each triangle, the file's polygon that it was cut from; no array if that is itself. */
    struct array face_numbers;

    struct attribute *attributes;
    int attribute_count;

    /* Private. */
    atomic_int references;
};

/* Whether an array that does not say what it holds is taken for points: floats, N x 3, N x 4 or
 * N x 6, perhaps after an axis of length 1, with N well above the number of columns. */
bool geometry_is_table(const struct array *array);

/* Points from such an array, which is resident. A fourth column holds values, and a fourth to a
 * sixth hold colours or normals. */
struct geometry *geometry_from_table(const struct array *table, struct error *error);

/* All that follow take references of their own to the arrays, which are real and resident, of any
 * type and strides. Those that change the geometry may be called only before it is shared. */

/* `positions` is N x 3. `colours` is NULL, or as for geometry_add_colours(). */
struct geometry *geometry_create(const struct array *positions, const struct array *colours,
                                 struct error *error);

/* `corners` is M x 3 integers for triangles, or M x 2 for segments. */
bool geometry_set_corners(struct geometry *geometry, const struct array *corners,
                          struct error *error);

/* Makes segments of the vertices, two by two. */
bool geometry_pair_vertices(struct geometry *geometry, struct error *error);

/* Takes the vertices for rows of `width`, and makes two triangles of each cell. There are at least
 * two rows and two columns. Such geometry cannot be taken apart and put together again. */
void geometry_join_grid(struct geometry *geometry, int width);

/* `numbers` is M integers. Set the corners first. */
bool geometry_set_face_numbers(struct geometry *geometry, const struct array *numbers,
                               struct error *error);

/* `colours` has a row for each vertex, or else for each face: one value, or 3 or 4 components. */
bool geometry_add_colours(struct geometry *geometry, const struct array *colours,
                          struct error *error);

/* `values` has a row for each vertex, or for each triangle or segment. */
bool geometry_add_attribute(struct geometry *geometry, const char *name, const struct array *values,
                            struct error *error);
bool geometry_add_face_attribute(struct geometry *geometry, const char *name,
                                 const struct array *values, struct error *error);

/* The first of that name, or NULL. */
const struct array *geometry_attribute(const struct geometry *geometry, const char *name);

/* Both accept NULL. */
struct geometry *geometry_ref(struct geometry *geometry);
void geometry_unref(struct geometry *geometry);

struct vertex_array;

/* An array of one or two axes, as kernels/vertex_array.h reads it. */
struct vertex_array geometry_view(const struct array *values);
