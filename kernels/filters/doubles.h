/* A filter's second form, in double precision. It gets the images that a plane of floats cannot
 * hold: those of a wide type, and those with more than four channels. */
#pragma once

#include "kernels/filters/filter.h"
#include "kernels/raster.h"

/* The rasters hold doubles, in the input's stored values. */
struct doubles_args {
    struct raster from, to;
    struct raster scratch; /* between steps; it is shaped like `to` */
    double param[FILTER_MAX_PARAMS];
    double table[FILTER_TABLE_SIZE]; /* for prepare() to fill */
    int table_count;
    int colour_channels; /* the first ones, which are not alpha */
};

/* Beyond the raster, it gives the nearest edge. */
INLINE double double_at(const struct raster *raster, int x, int y, int channel)
{
    return *(const double *)raster_address(raster, clamp_int(x, 0, raster->width - 1),
                                           clamp_int(y, 0, raster->height - 1), channel);
}

/* Defines `function_step_kernel`, which fills the raster `target` of its arguments with
 * function(args, x, y, channel). */
#define DOUBLES_KERNEL(function, target)                                                           \
    INLINE void function##_step(const struct doubles_args *args, int x, int y)                     \
    {                                                                                              \
        for (int c = 0; c < args->target.channels; c++)                                            \
            *(double *)raster_address(&args->target, x, y, c) = function(args, x, y, c);           \
    }                                                                                              \
    PIXEL_KERNEL(function##_step, struct doubles_args)

/* Fills `to` with doubles, and with NaN in place of `missing`. The first complex number of a pixel
 * fills two channels. */
struct to_doubles_args {
    struct raster from, to;
    double missing;
    bool has_missing;
};

extern const struct kernel to_doubles_kernel;
