#include "kernels/array.h"

INLINE vec4 pixel_load(const struct array *from, const unsigned char *pixel, enum element element)
{
    vec4 value;
    for (int c = 0; c < 4; c++) {
        const unsigned char *at = pixel + from->channel_offsets[c < from->channels ? c : 0];
        value[c] = (float)element_value(at, element, from->is_swapped) /
                   sample_scale(element_sample_type(element));
    }
    return value;
}

INLINE void unpack(const struct unpack_args *args, int x, int y)
{
    const struct array *from = &args->from;
    int image = 0, row = y, column = x;
    if (from->count > 1) {
        image = y / from->height * args->columns + x / from->width;
        row = y % from->height;
        column = x % from->width;
    }
    vec4 value = vec4_of(0, 0, 0, 0);
    if (image < from->count) {
        const unsigned char *pixel = from->data + image * from->image_stride +
                                     row * from->row_stride + column * from->column_stride;
        /* With the usual element as a constant, a pixel's loads are all in flight at once. */
        if (from->element == ELEMENT_F32)
            value = pixel_load(from, pixel, ELEMENT_F32);
        else
            value = pixel_load(from, pixel, from->element);
    }
    plane_store(&args->to, x, y, value);
}

PIXEL_KERNEL(unpack, struct unpack_args)
