/* A Gaussian blur in two steps: across into the scratch, then down out of it. Its standard
 * deviation is the filter's first parameter, and the table holds its weights from the centre out.
 */
#pragma once

#include "kernels/filters/doubles.h"

enum { GAUSSIAN_MAX_REACH = FILTER_TABLE_SIZE - 1, GAUSSIAN_MAX_RADIUS = GAUSSIAN_MAX_REACH / 3 };

void gaussian_prepare(struct filter_args *args);
void gaussian_prepare_doubles(struct doubles_args *args);

extern const struct kernel gaussian_across_kernel, gaussian_across_doubles_step_kernel;

INLINE const float *scratch_span(const struct filter_args *args, int x, int y, int channel)
{
    y = clamp_int(y, 0, args->from.shape.height - 1);
    return (const float *)__builtin_assume_aligned(filter_scratch_row(args, y, channel) + x, 16);
}

/* Loads the first `channels` of a span from the scratch, blurred downward. */
INLINE void gaussian_down(const struct filter_args *args, struct span *span, int channels, int x,
                          int y)
{
    UNROLLED
    for (int c = 0; c < 4; c++) {
        if (c > 0 && c >= channels)
            continue;
        const float *centre = scratch_span(args, x, y, c);
        for (int i = 0; i < SPAN; i++)
            span->channel[c][i] = args->table[0] * centre[i];
        for (int tap = 1; tap < args->table_count; tap++) {
            const float *above = scratch_span(args, x, y - tap, c);
            const float *below = scratch_span(args, x, y + tap, c);
            for (int i = 0; i < SPAN; i++)
                span->channel[c][i] += args->table[tap] * (above[i] + below[i]);
        }
    }
    span_widen(span, channels);
}

/* One sample, blurred along a row (1, 0) or a column (0, 1). */
INLINE double gaussian_along(const struct doubles_args *args, const struct raster *from, int x,
                             int y, int c, int dx, int dy)
{
    double sum = args->table[0] * double_at(from, x, y, c);
    for (int tap = 1; tap < args->table_count; tap++)
        sum += args->table[tap] * (double_at(from, x - tap * dx, y - tap * dy, c) +
                                   double_at(from, x + tap * dx, y + tap * dy, c));
    return sum;
}

INLINE double gaussian_down_doubles(const struct doubles_args *args, int x, int y, int c)
{
    return gaussian_along(args, &args->scratch, x, y, c, 0, 1);
}
