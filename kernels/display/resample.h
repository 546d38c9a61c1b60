/* Brings data to the picture's scale, before any colours are chosen. Means are weighted by alpha
 * where it is transparency, and one sample that is not finite makes its mean so. */
#pragma once

#include "kernels/span.h"

/* Positions are in fixed point, so that both back ends pick the same pixels. */
enum { POSITION_BITS = 32 };

struct resample_axis {
    int first;              /* the pixel of `to` where the grid starts */
    long long origin, step; /* that pixel's near edge in `from`, and the size of each */
};

struct resample_args {
    struct plane from, to;
    struct resample_axis x, y;
    bool multiplies_by_alpha, divides_by_alpha;
};

/* Copies the pixel under each centre. The planes have one format. */
extern const struct kernel nearest_kernel;

/* The mean of the area that each pixel covers. */
extern const struct kernel average_kernel;

/* The mean of 2x2 pixels, whatever the axes say. It never divides by alpha. */
extern const struct kernel halve_kernel;
