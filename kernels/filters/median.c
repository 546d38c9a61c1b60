/* The median of 3x3 pixels, in each channel. NaN sorts last, as infinity does, so a lone one is
 * removed. Where most are one or the other, the result is NaN unless the pixel itself is infinite.
 */
#include "kernels/filters/doubles.h"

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
    return median == FLOAT_INFINITY && at[0] != median ? FILTER_NAN : median;
}

STENCIL_KERNEL(median, median_of_nine, 4)

INLINE double median_doubles(const struct doubles_args *args, int x, int y, int c)
{
    const double infinity = FLOAT_INFINITY;
    double least[5] = {infinity, infinity, infinity, infinity, infinity}; /* in order */
    for (int i = 0; i < 9; i++) {
        double value = double_at(&args->from, x + i % 3 - 1, y + i / 3 - 1, c);
        for (int k = 0; k < 5; k++) {
            double old = least[k];
            least[k] = value < old ? value : old;
            value = value < old ? old : value;
        }
    }
    return least[4] == infinity && double_at(&args->from, x, y, c) != infinity ? (double)FILTER_NAN
                                                                               : least[4];
}

DOUBLES_KERNEL(median_doubles, to)

#ifndef __CUDACC__
const struct filter median_filter = {
    .name = "median", .steps = {&median_kernel}, .double_steps = {&median_doubles_step_kernel}};
#endif
