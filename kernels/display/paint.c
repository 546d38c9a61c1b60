#include "kernels/display/paint.h"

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

INLINE void divide_by_alpha(struct span *span)
{
    for (int i = 0; i < SPAN; i++) {
        float alpha = span->channel[3][i], inverse = 1 / (alpha > 0 ? lesser(alpha, 1) : 1);
        for (int c = 0; c < 3; c++)
            span->channel[c][i] *= inverse;
    }
}

/* A premultiplied colour with no alpha is light that is added, such as a flame's. */
INLINE void lay_over_chequers(const struct paint_args *args, struct span *span, int x, int y)
{
    float weight_of_clear = args->transparency == ALPHA_IS_PREMULTIPLIED ? 1 : 0;
    for (int i = 0; i < SPAN; i++) {
        float alpha = clamp_float(span->channel[3][i], 0, 1);
        float weight = alpha > 0 ? alpha : weight_of_clear;
        float chequer = target_is_dark_chequer(&args->target, x + i, y) ? 0.4f : 0.6f;
        for (int c = 0; c < 3; c++)
            span->channel[c][i] = lesser(weight * span->channel[c][i] + (1 - alpha) * chequer, 1);
    }
}

INLINE void colour_span(const struct paint_args *args, int x, int y, unsigned *pixels)
{
    const struct field *field = &args->from.field;
    struct reading reading = field->reading;
    struct span span;
    field_load(&span, field, x + args->from.shift_x, y + args->from.shift_y);
    float firsts[SPAN], lengths[SPAN], flaw[SPAN];
    for (int i = 0; i < SPAN; i++)
        firsts[i] = span.channel[0][i];
    if (args->transparency == ALPHA_IS_PREMULTIPLIED)
        divide_by_alpha(&span);
    reading_select(reading, &span, field_channels(field));
    for (int i = 0; i < SPAN; i++)
        lengths[i] = span.channel[0][i], flaw[i] = 0;
    READING_FOR (c, reading)
        for (int i = 0; i < SPAN; i++)
            flaw[i] += 0 * span.channel[c][i]; /* NaN unless it is finite */
    reading_scale(reading, &span);
    struct ramp ramp = ramp_over(limits_get(&args->limits));
    READING_FOR (c, reading)
        tone_apply(args->tone, ramp, span.channel[c], SPAN);
    if (args->is_vector)
        tint_by_direction(&span, firsts, lengths);
    if (args->transparency != ALPHA_IGNORED)
        lay_over_chequers(args, &span, x, y);
    if (args->is_vector || reading.quantity == READ_COLOURS)
        for (int i = 0; i < SPAN; i++)
            pixels[i] = pack_colour(span.channel[0][i], span.channel[1][i], span.channel[2][i]);
    else
        for (int i = 0; i < SPAN; i++)
            pixels[i] = args->colormap[level_byte(span.channel[0][i])];
    for (int i = 0; i < SPAN; i++)
        pixels[i] = flaw[i] == 0 ? pixels[i] : COLOUR_NOT_FINITE;
    if (field->has_missing)
        for (int i = 0; i < SPAN; i++)
            pixels[i] =
                is_missing(firsts[i]) ? target_missing_colour(&args->target, x + i, y) : pixels[i];
}

#ifdef __CUDACC__
#define copy_span(args, x, y) false /* the GPU waits for memory either way */
#else
/* Three channels are read a little past the span. */
INLINE bool is_copy(const struct paint_args *args, int x, int y)
{
    const struct target *target = &args->target;
    struct shape shape = args->from.field.plane.shape;
    int from_x = x + args->from.shift_x, from_y = y + args->from.shift_y;
    return args->keeps_bytes && x >= target->data.left && x + SPAN <= target_right(target, y) &&
           x + SPAN <= target->end_column && from_x >= 0 && from_x + SPAN + 2 <= shape.width &&
           from_y >= 0 && from_y < shape.height;
}

/* A photo goes straight to the picture, which is five times as fast as by way of floats. */
INLINE bool copy_span(const struct paint_args *args, int x, int y)
{
    typedef unsigned char bytes __attribute__((vector_size(16)));
    typedef unsigned words __attribute__((vector_size(16)));
    if (!is_copy(args, x, y))
        return false;
    const struct plane *plane = &args->from.field.plane, *picture = &args->target.picture;
    const unsigned char *from =
        plane_address(plane, x + args->from.shift_x, y + args->from.shift_y);
    unsigned char *to = plane_address(picture, x, y);
    int channels = plane->shape.channels;
    prefetch_span(from + plane->pitch);
    prefetch_span(to + picture->pitch);
    for (int i = 0; i < SPAN; i += 4) {
        bytes four;
        memcpy(&four, from + i * channels, sizeof four);
        if (channels == 3)
            four = __builtin_shufflevector(four, four, 0, 1, 2, 0, 3, 4, 5, 0, 6, 7, 8, 0, 9, 10,
                                           11, 0);
        words opaque = (words)four | COLOUR_OPAQUE;
        memcpy(to + 4 * i, &opaque, sizeof opaque);
    }
    return true;
}
#endif

INLINE void paint(const struct paint_args *args, int x, int y)
{
    if (copy_span(args, x, y))
        return;
    unsigned pixels[SPAN];
    if (target_has_data(&args->target, x, y))
        colour_span(args, x, y, pixels);
    else
        for (int i = 0; i < SPAN; i++)
            pixels[i] = COLOUR_BACKGROUND;
    target_store(&args->target, x, y, pixels);
}

SPAN_KERNEL(paint, struct paint_args)

/* What paint_is_usual() has checked becomes constants. */
INLINE void paint_usual_as(const struct paint_args *given, int x, int y, enum quantity quantity)
{
    if (copy_span(given, x, y)) /* before the CPU spends time on copying the arguments */
        return;
    struct paint_args args = *given;
    args.is_vector = args.tone.is_linear_light = args.tone.is_inverted = false;
    args.transparency = ALPHA_IGNORED;
    args.tone.power = 1;
    args.limits.anchor = NULL;
    args.from.field.has_missing = args.from.field.reading.is_log = false;
    args.from.field.reading.quantity = quantity;
    paint(&args, x, y);
}

INLINE void paint_usual(const struct paint_args *args, int x, int y)
{
    if (args->from.field.reading.quantity == READ_COLOURS)
        paint_usual_as(args, x, y, READ_COLOURS);
    else
        paint_usual_as(args, x, y, READ_RED);
}

SPAN_KERNEL(paint_usual, struct paint_args)
