/* An unsharp mask: each colour moves away from its blurred surroundings. */
#include "kernels/filters/gaussian.h"

enum { RADIUS, AMOUNT };

INLINE void sharpen(const struct filter_args *args, int x, int y)
{
    struct span span, blurred;
    span_load(&span, &args->from, x, y);
    gaussian_down(args, &blurred, x, y);
    for (int c = 0; c < 3; c++)
        for (int i = 0; i < SPAN; i++)
            span.channel[c][i] +=
                args->param[AMOUNT] * (span.channel[c][i] - blurred.channel[c][i]);
    span_store(&span, &args->to, x, y);
}

SPAN_KERNEL(sharpen, struct filter_args)

#ifndef __CUDACC__
const struct filter sharpen_filter = {
    .name = "sharpen",
    .params = {[RADIUS] = {.name = "radius", .initial = 1, .max = GAUSSIAN_MAX_RADIUS},
               [AMOUNT] = {.name = "amount", .initial = 1, .max = 10}},
    .prepare = gaussian_prepare,
    .steps = {&gaussian_across_kernel, &sharpen_kernel},
};
#endif
