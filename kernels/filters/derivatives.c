/* Half the difference of the two neighbours in the first channel: x rightward, y downward. */
#include "kernels/filters/doubles.h"

INLINE void derivatives(const struct filter_args *args, int x, int y)
{
    TEAM_SHARED float tile[STENCIL_SIZE];
    tile_load(tile, 1, 1, &args->from, x, y, EDGE_REPEAT);
    TEAM_FOR (index, 0, TILE_SPANS) {
        struct place place = tile_place(index, 1, args->to.shape, x, y);
        if (!place.is_inside)
            continue;
        const float *at = tile + place.offset;
        struct span span;
        for (int i = 0; i < SPAN; i++) {
            span.channel[0][i] = 0.5f * (at[i + 1] - at[i - 1]);
            span.channel[1][i] = 0.5f * (at[i + STENCIL_ROW] - at[i - STENCIL_ROW]);
        }
        span_widen(&span, 2);
        span_store(&span, &args->to, place.x, place.y);
    }
}

TILE_KERNEL(derivatives, struct filter_args)

INLINE double derivatives_doubles(const struct doubles_args *args, int x, int y, int c)
{
    int dx = c == 0, dy = c == 1;
    return 0.5 *
           (double_at(&args->from, x + dx, y + dy, 0) - double_at(&args->from, x - dx, y - dy, 0));
}

DOUBLES_KERNEL(derivatives_doubles, to)

#ifndef __CUDACC__
const struct filter derivatives_filter = {
    .name = "derivatives",
    .result = RESULT_VECTOR,
    .steps = {&derivatives_kernel},
    .double_steps = {&derivatives_doubles_step_kernel},
};
#endif
