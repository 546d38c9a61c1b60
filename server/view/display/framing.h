/* Zoom and pan: which part of the data the picture shows. */
#pragma once

#include "kernels/display/resample.h"
#include "kernels/display/target.h"
#include "view/display.h"

struct framing {
    int width, height;           /* of the picture, or of the band of it that is painted */
    int data_width, data_height; /* other images are stretched to this */
    double x, y;                 /* the picture's top left corner, in pixels of the data */
    double step_x, step_y;       /* pixels of the data for each of the picture's */
    struct area area;            /* where the data lies in the picture; empty only in a band */
    double area_pixels;          /* of the whole picture's area, so that all bands are made alike */
};

struct framing framing_choose(const struct display_job *job);

/* Whether the picture's pixels are the data's, one for one. */
bool framing_is_plain(const struct framing *framing);

/* Where the area's pixels lie in an image of this shape that has been halved `depth` times. */
void framing_axes(const struct framing *framing, struct shape shape, int depth,
                  struct resample_axis *x, struct resample_axis *y);

/* The picture's pixels that touch a corner of such an image. */
struct corner framing_corner(const struct framing *framing, struct shape shape,
                             struct corner corner);

/* The first of the picture's columns that does not show the pinned frame. */
int wipe_column(const struct display_job *job);
