/* Lays what rays have gathered over the picture. */
#pragma once

#include "kernels/volume/march.h"

struct volume_blend_args {
    const struct ray_result *results;
    int coarseness, width, height; /* of the rays */
    struct plane colour;
    float *depths;    /* row by row with no gaps. Isosurfaces lower them */
    float depth_unit; /* what a ray's depth of 1 is there */
};

/* Over the picture. Coarse colours are interpolated. */
extern const struct kernel volume_blend_kernel;
