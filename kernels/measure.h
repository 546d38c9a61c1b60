/* Reads a rectangle's statistics, or the samples along a line, from a raster's true values. A
 * complex number counts as two channels, so these rasters have none. */
#pragma once

#include "kernels/raster.h"

enum { MEASURE_GROUPS = 256 };

/* Of one channel. The extremes are kept as the elements' own bits, so that they are exact. */
struct moments {
    double count, mean, squares; /* the sum of squared distances from the mean */
    unsigned long long least, greatest;
};

/* Leaves out each pixel that is no data, or has a channel that is not finite. */
struct measure_args {
    struct raster from; /* the rectangle alone */
    bool has_missing;
    double missing;
    int empty_left, empty_top; /* pixels that lie past both are in no tile */
    int groups;
    struct moments *results; /* for each group and channel; moments_merge() adds them up */
};

/* Its grid is the channels by `groups`. */
extern const struct kernel measure_kernel;

/* Copies the pixels at these places, bit for bit, into a list. A place outside gives zeros. */
struct gather_args {
    struct raster from;
    const int *places; /* x and y, in turn */
    unsigned long long *bits;
};

/* Its grid is the number of places by 1. */
extern const struct kernel gather_kernel;

/* 64-bit integers can differ by less than a double tells apart. */
INLINE bool element_is_less(unsigned long long a, unsigned long long b, enum element element)
{
    return element == ELEMENT_U64   ? a < b
           : element == ELEMENT_I64 ? (long long)a < (long long)b
                                    : element_decode(a, element) < element_decode(b, element);
}

/* Chan's rule, which loses no digits to a large mean. */
INLINE void moments_merge(struct moments *to, const struct moments *from, enum element element)
{
    if (from->count == 0)
        return;
    if (to->count == 0) {
        *to = *from;
        return;
    }
    double count = to->count + from->count, shift = from->mean - to->mean;
    double share = from->count / count;
    to->squares += from->squares + shift * shift * to->count * share;
    to->mean += shift * share;
    to->count = count;
    if (element_is_less(from->least, to->least, element))
        to->least = from->least;
    if (element_is_less(to->greatest, from->greatest, element))
        to->greatest = from->greatest;
}
