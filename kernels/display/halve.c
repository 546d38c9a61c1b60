#include "kernels/display/resample.h"

/* Adds a quarter of each of a span's pixels to one half of `sum`. */
INLINE void add_pairs(const struct resample_args *args, struct span *sum, int half, int x, int y)
{
    struct span span;
    span_load(&span, &args->from.plane, x, y);
    if (args->multiplies_by_alpha)
        multiply_by_alpha(&span);
    UNROLLED
    for (int c = 0; c < 4; c++)
        if (c < args->from.plane.shape.channels)
            for (int i = 0; i < SPAN / 2; i++)
                sum->channel[c][half * SPAN / 2 + i] +=
                    0.25f * span.channel[c][2 * i] + 0.25f * span.channel[c][2 * i + 1];
}

INLINE void halve(const struct resample_args *args, int x, int y)
{
    struct span sum = {{{0}}};
    for (int row = 0; row < 2; row++) {
        add_pairs(args, &sum, 0, 2 * x, 2 * y + row);
        add_pairs(args, &sum, 1, 2 * x + SPAN, 2 * y + row);
    }
    span_store(&sum, &args->to, x, y);
}

SPAN_KERNEL(halve, struct resample_args)
