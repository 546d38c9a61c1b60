/* The length of the Sobel gradient in each colour, scaled so that a step gives its height. */
#include "kernels/filters/filter.h"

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

STENCIL_KERNEL(edges, edge_strength, 3)

#ifndef __CUDACC__
const struct filter edges_filter = {
    .name = "edges", .result = RESULT_CONTRAST, .steps = {&edges_kernel}};
#endif
