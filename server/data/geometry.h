/* Geometry is points in space, and perhaps triangles between them. Its arrays stay as they came,
 * on the host or on the GPU. It is filled once, and then shared between threads by reference
 * counting. */
#pragma once

#include "base/text.h"
#include "data/array.h"

enum { GEOMETRY_MAX_VERTICES = 1 << 28 };

/* The attributes that drawing looks for. */
#define ATTRIBUTE_COLOUR                                                                           \
    "color"                       /* N x 3 or N x 4. White is 1 in floats, 65535 in uint16, or 255 \
                                   */
#define ATTRIBUTE_VALUE "value"   /* N, for a colour map */
#define ATTRIBUTE_NORMAL "normal" /* N x 3 */

/* One number or several for each vertex. */
struct attribute {
    char name[NAME_SIZE];
    struct array values; /* N, or N x K, where the positions are */
};

struct geometry {
    uint64_t version; /* unique in the process: a key for caches */
    int count;        /* of vertices */
    struct array positions;
    /* Drawing is done in floats, in which a survey's coordinates would snap to a grid of half a
     * metre. So this is subtracted first, in double precision. It is the first finite position if
     * the type is wider than a float, and otherwise zero. Positions on the GPU cannot be read here,
     * so a kernel finds theirs. */
    double origin[3];

    struct attribute *attributes;
    int attribute_count;

    /* On the host, or NULL for points alone. */
    struct blob *triangles; /* three uint32_t each, all less than `count` */
    struct blob *faces;     /* for each triangle a uint32_t: the file's face that it was cut from */

    /* Private. */
    atomic_int references;
};

/* Whether an array that does not say what it holds is taken for points: N x 3 floats, N above 4. */
bool geometry_suits(const struct array *array);

/* `positions` is N x 3, real and resident. `colours` is NULL, N or N x 1 values, or N x 3 or N x 4
 * colours. It takes references of its own to both. */
struct geometry *geometry_create(const struct array *positions, const struct array *colours,
                                 struct error *error);

/* Only before it is shared. Takes a reference of its own. */
bool geometry_add_attribute(struct geometry *geometry, const char *name, const struct array *values,
                            struct error *error);

/* NULL if there is none. */
const struct array *geometry_attribute(const struct geometry *geometry, const char *name);

size_t geometry_triangle_count(const struct geometry *geometry);

/* Both accept NULL. */
struct geometry *geometry_ref(struct geometry *geometry);
void geometry_unref(struct geometry *geometry);

struct vertex_array;

/* Positions or an attribute, as kernels/vertex_array.h reads them. */
struct vertex_array geometry_view(const struct array *values);
