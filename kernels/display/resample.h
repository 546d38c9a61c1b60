/* Brings data to the picture's scale, before any colours are chosen. Means are weighted by alpha
 * where it is transparency, and one sample that is not finite makes its mean so. */
#pragma once

#include "kernels/display/field.h"

/* Positions are in fixed point, so that both back ends pick the same pixels. */
enum { POSITION_BITS = 32 };

enum { AVERAGE_MAX_STEP = 16 };

struct resample_axis {
    int first;              /* the pixel of `to` where the grid starts */
    long long origin, step; /* that pixel's near edge in `from`, and the size of each */
};

struct resample_args {
    struct field from; /* only average_kernel reads more than its first plane */
    struct plane to;
    struct resample_axis x, y;
    bool multiplies_by_alpha, divides_by_alpha;
};

/* Copies the pixel under each centre. The planes have one format. */
extern const struct kernel nearest_kernel;

/* The mean of the area that each pixel covers, which is at most AVERAGE_MAX_STEP wide. Several
 * planes come out interleaved. */
extern const struct kernel average_kernel;

/* The same for one channel of floats in linear memory, leaving out those that are no data. */
extern const struct kernel average_present_kernel;

/* The mean of 2x2 pixels, whatever the axes say. It never divides by alpha. */
extern const struct kernel halve_kernel;

/* Within one pixel's footprint, fewer bits of the position will do. */
enum { WEIGHT_BITS = 12, WEIGHT_UNIT = 1 << WEIGHT_BITS };

INLINE int centre_of(struct resample_axis axis, int at, int size)
{
    return clamp_int((int)((axis.origin + at * axis.step + axis.step / 2) >> POSITION_BITS), 0,
                     size - 1);
}

/* What a pixel covers along one axis, in units of 1 / WEIGHT_UNIT. It is never empty. */
struct footprint {
    int begin, end;
};

INLINE struct footprint footprint_of(struct resample_axis axis, int at, int size)
{
    enum { SHIFT = POSITION_BITS - WEIGHT_BITS };
    long long edge = axis.origin + at * axis.step + (1 << (SHIFT - 1));
    int begin = clamp_int((int)(edge >> SHIFT), 0, size * WEIGHT_UNIT - 1);
    struct footprint footprint = {
        begin, clamp_int((int)((edge + axis.step) >> SHIFT), begin + 1, size * WEIGHT_UNIT)};
    return footprint;
}

INLINE float overlap(struct footprint footprint, int pixel)
{
    int begin = pixel * WEIGHT_UNIT, end = begin + WEIGHT_UNIT;
    return (float)((end < footprint.end ? end : footprint.end) -
                   (begin > footprint.begin ? begin : footprint.begin));
}

INLINE void multiply_by_alpha(struct span *span)
{
    for (int i = 0; i < SPAN; i++) {
        float alpha = span->channel[3][i] = clamp_float(span->channel[3][i], 0, 1);
        for (int c = 0; c < 3; c++)
            span->channel[c][i] *= alpha;
    }
}
