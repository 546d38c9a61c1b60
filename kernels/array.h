/* Arrays as other programs lay them out: any element type, byte order and strides. */
#pragma once

#include "kernels/element.h"
#include "kernels/kernel.h"
#include "kernels/plane.h"

/* A batch of images. Strides and offsets are in bytes, and may be negative or zero. On the GPU,
 * elements are aligned to their size. */
struct array {
    const unsigned char *data; /* the first image's top left pixel */
    enum element element;
    bool is_swapped; /* not in this machine's byte order */
    int count, height, width, channels;
    long long image_stride, row_stride, column_stride;
    long long channel_offsets[4];
};

/* Fills a plane with the batch, `columns` images to a row. Cells past the last image are zero. */
struct unpack_args {
    struct array from;
    int columns;
    struct plane to;
};

extern const struct kernel unpack_kernel;

INLINE double array_value(const struct array *array, const unsigned char *pixel, int channel)
{
    return element_value(pixel + array->channel_offsets[channel], array->element,
                         array->is_swapped);
}
