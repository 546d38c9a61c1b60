/* Turns data into colours, one pixel for one. Colours are packed with red in the low byte. */
#pragma once

#include "kernels/display/reading.h"

enum { COLORMAP_SIZE = 256 };

/* The picture's columns and rows from the first up to the second. */
struct area {
    int left, right, top, bottom;
};

struct paint_args {
    struct plane from, picture;
    int shift_x, shift_y; /* from a pixel of the picture to its pixel of `from` */
    struct area data;     /* the rest is background */
    int first_row;        /* of the whole picture, if this is a band of it */
    int end_column;       /* nothing is painted from here on */
    struct reading reading;
    struct limits limits;
    bool is_difference; /* so the range is moved to start at 0 */
    bool is_vector;     /* the first two channels give the hue */
    bool has_alpha;
    bool keeps_bytes; /* `from` has 8-bit colours, and nothing above changes them */
    float gain, power;
    const unsigned *colormap; /* for a single quantity */
};

extern const struct kernel paint_kernel;

/* The colour of a unit vector, with y downward: red is rightward, and the others 120 degrees on. */
INLINE vec4 direction_colour(float x, float y)
{
    return vec4_of(0.5f + 0.5f * x, 0.5f - 0.25f * x + 0.4330127f * y,
                   0.5f - 0.25f * x - 0.4330127f * y, 1);
}

/* One image less another, over the size of `to`. The shifts are as above. */
struct difference_args {
    struct plane from[2], to;
    int shift_x[2], shift_y[2];
    bool keeps_sign;
};

extern const struct kernel difference_kernel;
