/* Lays what rays have gathered over the picture. */
#pragma once

#include "kernels/volume/march.h"

struct volume_blend_args {
    struct ray_grid grid;
    int first_row; /* of the picture */
    struct plane colour;
    float *depths;    /* row by row with no gaps. Isosurfaces lower them */
    float depth_unit; /* what a ray's depth of 1 is there */
};

/* Over the picture, from that row on. Coarse colours are interpolated. */
extern const struct kernel volume_blend_kernel;
