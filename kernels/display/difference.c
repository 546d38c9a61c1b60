#include "kernels/display/paint.h"

INLINE void difference(const struct difference_args *args, int x, int y)
{
    struct span span, other;
    span_load(&span, &args->from[0], x + args->shift_x[0], y + args->shift_y[0]);
    span_load(&other, &args->from[1], x + args->shift_x[1], y + args->shift_y[1]);
    for (int c = 0; c < 4; c++)
        for (int i = 0; i < SPAN; i++) {
            float change = span.channel[c][i] - other.channel[c][i];
            span.channel[c][i] = args->keeps_sign ? change : fabsf(change);
        }
    span_store(&span, &args->to, x, y);
}

SPAN_KERNEL(difference, struct difference_args)
