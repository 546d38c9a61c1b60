/* Paints a mask over the finished picture, with each class in the colour of its label. */
#pragma once

#include "kernels/display/labels.h"

enum { MASK_MAX_HIDDEN = 64, MASK_SOLID = 256 };

/* Some labels, as spans with both ends included. */
struct label_set {
    int count;
    struct label_span {
        long long first, last;
    } spans[MASK_MAX_HIDDEN];
};

struct mask_args {
    struct target target;
    struct operand from;
    struct resample_axis x, y;
    int tile_width, tile_height; /* an outline never looks into the next tile */
    int weight;                  /* of a class's colour, up to MASK_SOLID */
    int outline; /* how far in from its edge a class is painted, in pixels; 0 fills it */
    bool paints_zero;
    struct label_set hidden;
};

extern const struct kernel mask_kernel;
