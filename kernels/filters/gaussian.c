#include "kernels/filters/gaussian.h"

/* A team blurs a strip of one row. A GPU thread sums one pixel at a time, so that neighbouring
 * threads read neighbouring words; the CPU sums a few vectors' worth. */
enum {
    STRIP_WIDTH = 1024,
    STRIP_SIZE = STRIP_WIDTH + 2 * GAUSSIAN_MAX_REACH,
    LANES = TEAM_SIZE > 1 ? 1 : 32,
};

INLINE void convolve(const struct filter_args *args, float *to, const float *at)
{
    float sum[LANES];
    for (int i = 0; i < LANES; i++)
        sum[i] = args->table[0] * at[i];
    for (int tap = 1; tap < args->table_count; tap++)
        for (int i = 0; i < LANES; i++)
            sum[i] += args->table[tap] * (at[i - tap] + at[i + tap]);
    for (int i = 0; i < LANES; i++)
        to[i] = sum[i];
}

INLINE void gaussian_across(const struct filter_args *args, int x, int y)
{
    TEAM_SHARED float strip[4 * STRIP_SIZE];
    int channels = args->from.shape.channels, margin = TILE_SIDE(args->table_count - 1);
    int width = clamp_int(FILTER_SCRATCH_PITCH(args->from.shape.width) - x, 0, STRIP_WIDTH);
    team_load(strip, STRIP_SIZE, channels, &args->from, x - margin, y, width + 2 * margin, 1,
              EDGE_REPEAT);
    for (int c = 0; c < channels; c++)
        TEAM_FOR (index, 0, width / LANES)
            convolve(args, filter_scratch_row(args, y, c) + x + index * LANES,
                     strip + c * STRIP_SIZE + margin + index * LANES);
}

TEAM_KERNEL(gaussian_across, struct filter_args, STRIP_WIDTH, 1, STRIP_WIDTH)

INLINE double gaussian_across_doubles(const struct doubles_args *args, int x, int y, int c)
{
    return gaussian_along(args, &args->from, x, y, c, 1, 0);
}

DOUBLES_KERNEL(gaussian_across_doubles, scratch)

#ifndef __CUDACC__
/* Returns how many there are. */
static int find_weights(double radius, double weights[FILTER_TABLE_SIZE])
{
    int count = 1 + clamp_int((int)ceil(3 * radius), 0, GAUSSIAN_MAX_REACH);
    double total = weights[0] = 1;
    for (int tap = 1; tap < count; tap++) {
        weights[tap] = exp(-0.5 * tap * tap / (radius * radius));
        total += 2 * weights[tap];
    }
    for (int tap = 0; tap < count; tap++)
        weights[tap] /= total;
    return count;
}

void gaussian_prepare(struct filter_args *args)
{
    double weights[FILTER_TABLE_SIZE];
    args->table_count = find_weights(args->param[0], weights);
    for (int tap = 0; tap < args->table_count; tap++)
        args->table[tap] = (float)weights[tap];
}

void gaussian_prepare_doubles(struct doubles_args *args)
{
    args->table_count = find_weights(args->param[0], args->table);
}
#endif
