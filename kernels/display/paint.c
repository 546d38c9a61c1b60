#include "kernels/display/paint.h"

#include "kernels/picture.h"

#define OPAQUE 0xff000000u
#define BACKGROUND 0xff120f0eu
#define NOT_FINITE 0xffff00ffu

enum { CHEQUER_SIDE = 8 };

/* Takes the quantity through range, exposure and gamma, to 0..1. */
INLINE void apply_levels(const struct paint_args *args, struct span *span)
{
    struct ramp ramp = ramp_over(limits_get(&args->limits));
    if (args->is_difference)
        ramp.half_low = 0, ramp.slope = fabsf(ramp.slope);
    ramp.slope *= args->gain;
    reading_scale(args->reading, span);
    READING_FOR (c, args->reading) {
        float *values = span->channel[c];
        for (int i = 0; i < SPAN; i++)
            values[i] = clamp_float(ramp_at(ramp, values[i]), 0, 1);
        if (args->power != 1)
            for (int i = 0; i < SPAN; i++)
                values[i] = raised(values[i], args->power);
    }
}

/* `lengths` are the vectors' own, and the span's first channel their brightness. */
INLINE void tint_by_direction(struct span *span, const float *xs, const float *lengths)
{
    for (int i = 0; i < SPAN; i++) {
        float inverse = 1 / greater(lengths[i], 1e-37f), level = span->channel[0][i];
        vec4 colour = direction_colour(xs[i] * inverse, span->channel[1][i] * inverse);
        for (int c = 0; c < 3; c++)
            span->channel[c][i] = clamp_float(level * colour[c], 0, 1);
    }
}

INLINE void lay_over_chequers(struct span *span, int x, int y)
{
    for (int i = 0; i < SPAN; i++) {
        float alpha = clamp_float(span->channel[3][i], 0, 1);
        float chequer = ((x + i) ^ y) & CHEQUER_SIDE ? 0.4f : 0.6f;
        for (int c = 0; c < 3; c++)
            span->channel[c][i] = alpha * span->channel[c][i] + (1 - alpha) * chequer;
    }
}

INLINE int level_byte(float level)
{
    return (int)(level * 255 + 0.5f);
}

INLINE void colour_span(const struct paint_args *args, int x, int y, unsigned *pixels)
{
    struct span span;
    span_load(&span, &args->from, x + args->shift_x, y + args->shift_y);
    float xs[SPAN], lengths[SPAN], flaw[SPAN];
    if (args->is_vector)
        for (int i = 0; i < SPAN; i++)
            xs[i] = span.channel[0][i];
    reading_select(args->reading, &span, args->from.shape.channels);
    for (int i = 0; i < SPAN; i++)
        lengths[i] = span.channel[0][i], flaw[i] = 0;
    READING_FOR (c, args->reading)
        for (int i = 0; i < SPAN; i++)
            flaw[i] += 0 * span.channel[c][i]; /* NaN unless it is finite */
    apply_levels(args, &span);
    if (args->is_vector)
        tint_by_direction(&span, xs, lengths);
    if (args->has_alpha)
        lay_over_chequers(&span, x, y + args->first_row);
    if (args->is_vector || args->reading.quantity == READ_COLOURS)
        for (int i = 0; i < SPAN; i++)
            pixels[i] = OPAQUE | level_byte(span.channel[0][i]) |
                        level_byte(span.channel[1][i]) << 8 | level_byte(span.channel[2][i]) << 16;
    else
        for (int i = 0; i < SPAN; i++)
            pixels[i] = args->colormap[level_byte(span.channel[0][i])];
    for (int i = 0; i < SPAN; i++)
        pixels[i] = flaw[i] == 0 ? pixels[i] : NOT_FINITE;
}

#ifdef __CUDACC__
#define copy_span(args, x, y) false /* the GPU waits for memory either way */
#else
/* For the row below: the processor's own prefetching stops at each page. */
INLINE void prefetch_span(const unsigned char *first)
{
    for (int at = 0; at < 4 * SPAN; at += 64)
        __builtin_prefetch(first + at);
}

/* Three channels are read a little past the span. */
INLINE bool is_copy(const struct paint_args *args, int x, int y)
{
    int from_x = x + args->shift_x, from_y = y + args->shift_y;
    return args->keeps_bytes && x >= args->data.left && x + SPAN <= args->data.right &&
           x + SPAN <= args->end_column && from_x >= 0 &&
           from_x + SPAN + 2 <= args->from.shape.width && from_y >= 0 &&
           from_y < args->from.shape.height;
}

/* A photo goes straight to the picture, which is five times as fast as by way of floats. */
INLINE bool copy_span(const struct paint_args *args, int x, int y)
{
    typedef unsigned char bytes __attribute__((vector_size(16)));
    typedef unsigned words __attribute__((vector_size(16)));
    if (!is_copy(args, x, y))
        return false;
    const unsigned char *from = plane_address(&args->from, x + args->shift_x, y + args->shift_y);
    unsigned char *to = plane_address(&args->picture, x, y);
    int channels = args->from.shape.channels;
    prefetch_span(from + args->from.pitch);
    prefetch_span(to + args->picture.pitch);
    for (int i = 0; i < SPAN; i += 4) {
        bytes four;
        memcpy(&four, from + i * channels, sizeof four);
        if (channels == 3)
            four = __builtin_shufflevector(four, four, 0, 1, 2, 0, 3, 4, 5, 0, 6, 7, 8, 0, 9, 10,
                                           11, 0);
        words opaque = (words)four | OPAQUE;
        memcpy(to + 4 * i, &opaque, sizeof opaque);
    }
    return true;
}
#endif

INLINE void store_pixels(const struct paint_args *args, int x, int y, const unsigned *pixels)
{
    const struct plane *picture = &args->picture;
    if (x + SPAN <= args->end_column && picture->data && picture_has_span(picture, x, SPAN)) {
        unsigned char *to = picture->data + y * picture->pitch + 4 * x;
#ifdef __CUDACC__
        *(uint4 *)to = make_uint4(pixels[0], pixels[1], pixels[2], pixels[3]);
#else
        prefetch_span(to + picture->pitch);
        memcpy(to, pixels, SPAN * sizeof *pixels);
#endif
        return;
    }
    for (int i = 0; i < SPAN; i++)
        if (x + i < args->end_column)
            picture_store(picture, x + i, y, pixels[i]);
}

INLINE void paint(const struct paint_args *args, int x, int y)
{
    struct area data = args->data;
    unsigned pixels[SPAN];
    if (y < data.top || y >= data.bottom || x + SPAN <= data.left || x >= data.right) {
        for (int i = 0; i < SPAN; i++)
            pixels[i] = BACKGROUND;
    } else if (copy_span(args, x, y)) {
        return;
    } else {
        colour_span(args, x, y, pixels);
        if (x < data.left || x + SPAN > data.right)
            for (int i = 0; i < SPAN; i++)
                pixels[i] = x + i < data.left || x + i >= data.right ? BACKGROUND : pixels[i];
    }
    store_pixels(args, x, y, pixels);
}

SPAN_KERNEL(paint, struct paint_args)
