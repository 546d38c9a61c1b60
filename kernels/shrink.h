/* Scales an rgba8 picture, usually down: each pixel is the mean of the area that it covers. */
#pragma once

#include "kernels/kernel.h"
#include "kernels/plane.h"

struct shrink_args {
    struct plane from, to;
    float step_x, step_y;         /* pixels of `from` for each of `to` */
    int left, top, width, height; /* the part of `to` that it fills. The rest is black */
};

extern const struct kernel shrink_kernel;
