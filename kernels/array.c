#include "kernels/array.h"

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
        float scale = sample_scale(args->to.shape.type);
        for (int c = 0; c < 4; c++)
            if (c < from->channels)
                value[c] = (float)array_value(from, pixel, c) / scale;
    }
    plane_store(&args->to, x, y, value);
}

PIXEL_KERNEL(unpack, struct unpack_args)
