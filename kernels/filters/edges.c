/* The length of the Sobel gradient in each colour, scaled so that a step gives its height. */
#include "kernels/filters/doubles.h"

/* The change from one side of `at` to the other, averaged along the edge. */
INLINE float sobel(const float *at, int across, int along)
{
    float before = at[across - along] - at[-across - along];
    float after = at[across + along] - at[-across + along];
    return 0.25f * (before + after) + 0.5f * (at[across] - at[-across]);
}

INLINE float edge_strength(const float *at)
{
    return vector_length(sobel(at, 1, STENCIL_ROW), sobel(at, STENCIL_ROW, 1), 0);
}

STENCIL_KERNEL(edges, edge_strength, args->colour_channels)

INLINE double edges_doubles(const struct doubles_args *args, int x, int y, int c)
{
    const struct raster *from = &args->from;
    double across = 0, down = 0;
    for (int i = -1; i <= 1; i++) {
        double weight = i == 0 ? 0.5 : 0.25;
        across += weight * (double_at(from, x + 1, y + i, c) - double_at(from, x - 1, y + i, c));
        down += weight * (double_at(from, x + i, y + 1, c) - double_at(from, x + i, y - 1, c));
    }
    return c < args->colour_channels ? hypot(across, down) : double_at(from, x, y, c);
}

DOUBLES_KERNEL(edges_doubles, to)

#ifndef __CUDACC__
const struct filter edges_filter = {
    .name = "edges",
    .result = RESULT_CONTRAST,
    .steps = {&edges_kernel},
    .double_steps = {&edges_doubles_step_kernel},
};
#endif
