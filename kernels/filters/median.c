/* The median of 3x3 pixels, in each channel. NaN sorts last, so a lone one is removed. */
#include "kernels/filters/filter.h"

INLINE float middle_of(float a, float b, float c)
{
    return greater(lesser(a, b), lesser(greater(a, b), c));
}

INLINE float median_of_nine(const float *at)
{
    float low[3], middle[3], high[3];
    UNROLLED
    for (int i = 0; i < 3; i++) {
        float a = lesser(at[i - 1 - STENCIL_ROW], FLOAT_INFINITY);
        float b = lesser(at[i - 1], FLOAT_INFINITY);
        float c = lesser(at[i - 1 + STENCIL_ROW], FLOAT_INFINITY);
        low[i] = lesser(lesser(a, b), c);
        middle[i] = middle_of(a, b, c);
        high[i] = greater(greater(a, b), c);
    }
    float median = middle_of(greater(greater(low[0], low[1]), low[2]),
                             middle_of(middle[0], middle[1], middle[2]),
                             lesser(lesser(high[0], high[1]), high[2]));
    float centre = at[0];
    return median == FLOAT_INFINITY && centre != centre ? centre : median;
}

STENCIL_KERNEL(median, median_of_nine, 4)

#ifndef __CUDACC__
const struct filter median_filter = {.name = "median", .steps = {&median_kernel}};
#endif
