/* Rows and columns of true samples: any type of element, with any strides. */
#pragma once

#include "kernels/element.h"
#include "kernels/kernel.h"
#include "kernels/plane.h"

enum { RASTER_MAX_CHANNELS = 8 };

/* Elements are in this machine's byte order, and aligned to their parts. */
struct raster {
    unsigned char *data; /* the first channel of the top left pixel */
    enum element element;
    int width, height, channels;
    long long row_stride, column_stride, channel_stride; /* in bytes; they may be 0 or negative */
};

INLINE unsigned char *raster_address(const struct raster *raster, int x, int y, int channel)
{
    return raster->data + y * raster->row_stride + x * raster->column_stride +
           channel * raster->channel_stride;
}

/* A float's no-data value may have been written down with more digits than a float has. */
INLINE bool value_is_missing(double value, double missing, enum element element)
{
    bool is_equal = element_is_wide(element) ? value == missing : (float)value == (float)missing;
    return is_equal || (value != value && missing != missing);
}

/* Copies the elements, bit for bit, between rasters that differ only in their strides. */
struct repack_args {
    struct raster from, to;
};

extern const struct kernel repack_kernel;

/* Fills a plane with the first channels, by value. A complex number fills two channels. With a
 * palette, the plane gets the colour that each element names, or black past the palette's end. */
struct narrow_args {
    struct raster from;
    struct plane to;
    const unsigned *palette; /* red in the low byte; or NULL */
    int palette_size;
    /* Whether `to` has floats that are to be the stored values, with NaN in place of `missing`. */
    bool marks_gaps;
    double missing;
};

extern const struct kernel narrow_kernel;
