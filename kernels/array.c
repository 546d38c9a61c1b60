#include "kernels/array.h"

#include "kernels/span.h"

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

INLINE vec4 grid_load(const struct unpack_args *args, int x, int y, enum element element)
{
    const struct array *from = &args->from;
    int image = 0;
    if (from->count > 1) {
        image = y / from->height * args->columns + x / from->width;
        y %= from->height;
        x %= from->width;
    }
    if (image >= from->count)
        return vec4_of(0, 0, 0, 0);
    return pixel_load(from,
                      from->data + image * from->image_stride + y * from->row_stride +
                          x * from->column_stride,
                      element);
}

INLINE void gather_span(struct span *span, const struct unpack_args *args, int x, int y,
                        enum element element)
{
    for (int i = 0; i < SPAN; i++)
        span_set(span, i,
                 grid_load(args, clamp_int(x + i, 0, args->to.shape.width - 1), y, element));
}

INLINE void unpack(const struct unpack_args *args, int x, int y)
{
    struct span span;
    /* With the usual element as a constant, a span's loads are all in flight at once. */
    if (args->from.element == ELEMENT_F32)
        gather_span(&span, args, x, y, ELEMENT_F32);
    else
        gather_span(&span, args, x, y, args->from.element);
    span_store(&span, &args->to, x, y);
}

SPAN_KERNEL(unpack, struct unpack_args)
