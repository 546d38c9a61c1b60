/* An array with a row for each vertex, of any type and strides. */
#pragma once

#include "kernels/element.h"

struct vertex_array {
    const unsigned char *data; /* NULL for none */
    long long stride, component_stride;
    enum element element;
    bool is_swapped;
};

INLINE double vertex_array_at(const struct vertex_array *array, int vertex, int component)
{
    return element_value(array->data + vertex * array->stride + component * array->component_stride,
                         array->element, array->is_swapped);
}

/* The origin that data/geometry.h describes, found among the first `count` positions. */
INLINE void vertex_array_origin(const struct vertex_array *positions, int count, double origin[3])
{
    for (int i = 0; i < count && element_is_wide(positions->element); i++) {
        for (int axis = 0; axis < 3; axis++)
            origin[axis] = vertex_array_at(positions, i, axis);
        if (isfinite(origin[0]) && isfinite(origin[1]) && isfinite(origin[2]))
            return;
    }
    origin[0] = origin[1] = origin[2] = 0;
}
