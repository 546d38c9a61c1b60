/* An unsharp mask: each colour moves away from its blurred surroundings. */
#include "kernels/filters/gaussian.h"

enum { RADIUS, AMOUNT };

INLINE void sharpen(const struct filter_args *args, int x, int y)
{
    struct span span, blurred;
    span_load(&span, &args->from, x, y);
    gaussian_down(args, &blurred, clamp_int(args->from.shape.channels, 1, args->colour_channels), x,
                  y);
    UNROLLED
    for (int c = 0; c < 4; c++)
        if (c < 3 || c < args->colour_channels)
            for (int i = 0; i < SPAN; i++)
                span.channel[c][i] +=
                    args->param[AMOUNT] * (span.channel[c][i] - blurred.channel[c][i]);
    span_store(&span, &args->to, x, y);
}

SPAN_KERNEL(sharpen, struct filter_args)

INLINE double sharpen_doubles(const struct doubles_args *args, int x, int y, int c)
{
    double value = double_at(&args->from, x, y, c);
    if (c >= args->colour_channels)
        return value;
    return value + args->param[AMOUNT] * (value - gaussian_down_doubles(args, x, y, c));
}

DOUBLES_KERNEL(sharpen_doubles, to)

#ifndef __CUDACC__
const struct filter sharpen_filter = {
    .name = "sharpen",
    .params = {[RADIUS] = {.name = "radius", .initial = 1, .max = GAUSSIAN_MAX_RADIUS},
               [AMOUNT] = {.name = "amount", .initial = 1, .max = 10}},
    .prepare = gaussian_prepare,
    .steps = {&gaussian_across_kernel, &sharpen_kernel},
    .prepare_doubles = gaussian_prepare_doubles,
    .double_steps = {&gaussian_across_doubles_step_kernel, &sharpen_doubles_step_kernel},
};
#endif
