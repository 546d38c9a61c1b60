#include "kernels/filters/gaussian.h"

INLINE void blur(const struct filter_args *args, int x, int y)
{
    struct span span;
    gaussian_down(args, &span, args->from.shape.channels, x, y);
    span_store(&span, &args->to, x, y);
}

SPAN_KERNEL(blur, struct filter_args)
DOUBLES_KERNEL(gaussian_down_doubles, to)

#ifndef __CUDACC__
const struct filter blur_filter = {
    .name = "blur",
    .params = {{.name = "radius", .initial = 2, .max = GAUSSIAN_MAX_RADIUS}},
    .prepare = gaussian_prepare,
    .steps = {&gaussian_across_kernel, &blur_kernel},
    .prepare_doubles = gaussian_prepare_doubles,
    .double_steps = {&gaussian_across_doubles_step_kernel, &gaussian_down_doubles_step_kernel},
};
#endif
