/* An array with a row for each vertex or face, of any type and strides. */
#pragma once

#include "kernels/element.h"

/* For a large function with several callers. A GPU's threads have no stack to call it with, but
 * inlining it everywhere would take a C compiler minutes. */
#ifdef __CUDACC__
#define INLINE_ON_GPU INLINE
#else
#define INLINE_ON_GPU static __attribute__((noinline, unused))
#endif

struct vertex_array {
    const unsigned char *data; /* NULL for none */
    long long stride, component_stride;
    enum element element;
    bool is_swapped;
};

INLINE const unsigned char *vertex_array_address(const struct vertex_array *array, int row,
                                                 int component)
{
    return array->data + row * array->stride + component * array->component_stride;
}

INLINE_ON_GPU double vertex_array_decode(const struct vertex_array *array, int row, int component)
{
    return element_value(vertex_array_address(array, row, component), array->element,
                         array->is_swapped);
}

/* Whether vertex_array_as() may read it as that type. */
INLINE bool vertex_array_holds(const struct vertex_array *array, enum element element)
{
    return array->element == element && !array->is_swapped;
}

/* With a constant for `element`, this is one load. */
INLINE double vertex_array_as(const struct vertex_array *array, int row, int component,
                              enum element element)
{
    return element_value(vertex_array_address(array, row, component), element, false);
}

INLINE double vertex_array_at(const struct vertex_array *array, int row, int component)
{
    return vertex_array_holds(array, ELEMENT_F32)
               ? vertex_array_as(array, row, component, ELEMENT_F32)
               : vertex_array_decode(array, row, component);
}

/* The first three components. */
INLINE void vertex_array_load(const struct vertex_array *array, int row, double to[3])
{
    if (vertex_array_holds(array, ELEMENT_F32)) {
        UNROLLED
        for (int i = 0; i < 3; i++)
            to[i] = vertex_array_as(array, row, i, ELEMENT_F32);
    } else if (vertex_array_holds(array, ELEMENT_F64)) {
        UNROLLED
        for (int i = 0; i < 3; i++)
            to[i] = vertex_array_as(array, row, i, ELEMENT_F64);
    } else {
        to[0] = vertex_array_decode(array, row, 0);
        to[1] = vertex_array_decode(array, row, 1);
        to[2] = vertex_array_decode(array, row, 2);
    }
}
