#include "kernels/display/paint.h"

struct mix {
    float light[3][SPAN];
    float flaw[SPAN]; /* NaN once a layer is not finite */
    int missing[SPAN];
};

INLINE void add_layer(struct mix *mix, const struct composite_layer *layer, struct tone tone, int x,
                      int y)
{
    const struct field *field = &layer->from.field;
    struct plane plane = field->plane;
    plane.shape.channels = 1;
    struct span span;
    span_load_part(&span, &plane, x + layer->from.shift_x, y + layer->from.shift_y, SPAN,
                   EDGE_REPEAT);
    float *values = span.channel[0], presence[SPAN];
    for (int i = 0; i < SPAN; i++) {
        bool lacks = field->has_missing && is_missing(values[i]);
        mix->missing[i] += lacks;
        mix->flaw[i] += lacks ? 0 : 0 * values[i];
        presence[i] = lacks ? 0 : 1;
    }
    if (field->reading.is_log)
        for (int i = 0; i < SPAN; i++)
            values[i] = binary_log(values[i]);
    tone_apply(tone, ramp_over(limits_get(&layer->limits)), values, SPAN);
    for (int c = 0; c < 3; c++)
        for (int i = 0; i < SPAN; i++)
            mix->light[c][i] += presence[i] * values[i] * layer->colour[c];
}

INLINE void composite(const struct composite_args *args, int x, int y)
{
    struct mix mix = {{{0}}};
    if (target_has_data(&args->target, x, y))
        for (int layer = 0; layer < args->count; layer++)
            add_layer(&mix, &args->layers[layer], args->tone, x, y);
    unsigned pixels[SPAN];
    for (int i = 0; i < SPAN; i++) {
        unsigned colour =
            pack_colour(clamp_float(mix.light[0][i], 0, 1), clamp_float(mix.light[1][i], 0, 1),
                        clamp_float(mix.light[2][i], 0, 1));
        bool is_absent = args->count > 0 && mix.missing[i] == args->count;
        pixels[i] = is_absent          ? target_missing_colour(&args->target, x + i, y)
                    : mix.flaw[i] == 0 ? colour
                                       : COLOUR_NOT_FINITE;
    }
    target_store(&args->target, x, y, pixels);
}

SPAN_KERNEL(composite, struct composite_args)
