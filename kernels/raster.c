#include "kernels/raster.h"

#include "kernels/span.h"

INLINE void copy_element(unsigned char *to, const unsigned char *from, int size)
{
#ifdef __CUDACC__
    if (size == 1)
        *to = *from;
    else if (size == 2)
        *(unsigned short *)to = *(const unsigned short *)from;
    else
        for (int word = 0; word < size / 4; word++)
            ((unsigned *)to)[word] = ((const unsigned *)from)[word];
#else
    memcpy(to, from, size);
#endif
}

INLINE void copy_pixels(const struct repack_args *args, int x, int y, int count, int size)
{
    for (int c = 0; c < args->to.channels; c++)
        for (int i = 0; i < count; i++)
            copy_element(raster_address(&args->to, x + i, y, c),
                         raster_address(&args->from, x + i, y, c), size);
}

INLINE void repack(const struct repack_args *args, int x, int y)
{
    int count = clamp_int(args->to.width - x, 0, SPAN), size = element_bytes(args->to.element);
    if (size == 1)
        copy_pixels(args, x, y, count, 1);
    else if (size == 2)
        copy_pixels(args, x, y, count, 2);
    else if (size == 4)
        copy_pixels(args, x, y, count, 4);
    else
        copy_pixels(args, x, y, count, size);
}

SPAN_KERNEL(repack, struct repack_args)

INLINE void load_values(struct span *span, const struct narrow_args *args, int x, int y,
                        enum element element, bool marks_gaps)
{
    const struct raster *from = &args->from;
    long long step =
        element_is_complex(element) ? element_bytes(element) / 2 : from->channel_stride;
    UNROLLED
    for (int c = 0; c < 4; c++)
        if (c < args->to.shape.channels)
            for (int i = 0; i < SPAN; i++) {
                const unsigned char *pixel =
                    raster_address(from, clamp_int(x + i, 0, from->width - 1), y, 0);
                double value = element_value(pixel + c * step, element, false);
                span->channel[c][i] =
                    !marks_gaps ? (float)value / sample_scale(element_sample_type(element))
                    : value_is_missing(value, args->missing, element) ? bits_float(0x7fc00000)
                                                                      : (float)value;
            }
}

INLINE void load_colours(struct span *span, const struct narrow_args *args, int x, int y)
{
    const struct raster *from = &args->from;
    for (int i = 0; i < SPAN; i++) {
        double index = element_value(
            raster_address(from, clamp_int(x + i, 0, from->width - 1), y, 0), from->element, false);
        unsigned colour =
            index >= 0 && index < args->palette_size ? args->palette[(int)index] : 0xff000000u;
        for (int c = 0; c < 4; c++)
            span->channel[c][i] = sample_decode(colour >> 8 * c & 0xff, SAMPLE_U8);
    }
}

/* With the usual elements as constants, a span's loads are all in flight at once. */
INLINE void narrow(const struct narrow_args *args, int x, int y)
{
    struct span span;
    if (args->palette)
        load_colours(&span, args, x, y);
    else if (args->marks_gaps)
        load_values(&span, args, x, y, args->from.element, true);
    else if (args->from.element == ELEMENT_F32)
        load_values(&span, args, x, y, ELEMENT_F32, false);
    else if (args->from.element == ELEMENT_U8)
        load_values(&span, args, x, y, ELEMENT_U8, false);
    else if (args->from.element == ELEMENT_U16)
        load_values(&span, args, x, y, ELEMENT_U16, false);
    else
        load_values(&span, args, x, y, args->from.element, false);
    span_store(&span, &args->to, x, y);
}

SPAN_KERNEL(narrow, struct narrow_args)
