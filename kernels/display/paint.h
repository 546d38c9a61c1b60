/* Turns data into colours, one pixel for one. */
#pragma once

#include "kernels/display/target.h"

enum { COLORMAP_SIZE = 256, PAINT_MAX_LAYERS = 8 };

/* Data at the picture's scale: the picture's (x, y) is the field's (x + shift_x, y + shift_y). */
struct sight {
    struct field field;
    int shift_x, shift_y;
};

/* What happens to a value once the range has brought it to 0..1, in this order. */
struct tone {
    float gain;
    bool is_linear_light; /* so it gets the sRGB curve */
    float power;
    bool is_inverted;
};

enum transparency { ALPHA_IGNORED, ALPHA_IS_STRAIGHT, ALPHA_IS_PREMULTIPLIED };

struct paint_args {
    struct target target;
    struct sight from;
    struct limits limits;
    struct tone tone;
    bool is_vector; /* the first two channels give the hue */
    enum transparency transparency;
    bool keeps_bytes;         /* `from` has 8-bit colours, and nothing above changes them */
    const unsigned *colormap; /* for a single quantity */
};

/* The second is faster on a GPU, where each choice costs every thread some instructions. It may be
 * used where paint_is_usual() says so. */
extern const struct kernel paint_kernel, paint_usual_kernel;

INLINE bool paint_is_usual(const struct paint_args *args)
{
    const struct field *field = &args->from.field;
    return !args->is_vector && args->transparency == ALPHA_IGNORED && !args->tone.is_linear_light &&
           !args->tone.is_inverted && args->tone.power == 1 && !field->reading.is_log &&
           !field->has_missing && !args->limits.anchor &&
           (field->reading.quantity == READ_RED || field->reading.quantity == READ_COLOURS);
}

/* One channel, in a colour of its own. */
struct composite_layer {
    struct sight from;
    struct limits limits;
    float colour[3];
};

/* Adds up the layers' light. */
struct composite_args {
    struct target target;
    struct tone tone;
    int count;
    struct composite_layer layers[PAINT_MAX_LAYERS];
};

extern const struct kernel composite_kernel;

/* The colour of a unit vector, with y downward: red is rightward, and the others 120 degrees on. */
INLINE vec4 direction_colour(float x, float y)
{
    return vec4_of(0.5f + 0.5f * x, 0.5f - 0.25f * x + 0.4330127f * y,
                   0.5f - 0.25f * x - 0.4330127f * y, 1);
}

/* Takes `count` values through a ramp and the tone, to 0..1. */
INLINE void tone_apply(struct tone tone, struct ramp ramp, float *values, int count)
{
    ramp.slope *= tone.gain;
    for (int i = 0; i < count; i++)
        values[i] = clamp_float(ramp_at(ramp, values[i]), 0, 1);
    if (tone.is_linear_light)
        for (int i = 0; i < count; i++)
            values[i] = values[i] <= 0.0031308f
                            ? 12.92f * values[i]
                            : lesser(1.055f * raised(values[i], 1 / 2.4f) - 0.055f, 1);
    if (tone.power != 1)
        for (int i = 0; i < count; i++)
            values[i] = raised(values[i], tone.power);
    if (tone.is_inverted)
        for (int i = 0; i < count; i++)
            values[i] = 1 - values[i];
}
