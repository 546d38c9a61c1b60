/* Reads one pixel. Launch it over a grid of 1x1. */
#pragma once

#include "kernels/kernel.h"
#include "kernels/plane.h"

struct probe_args {
    struct plane data;
    int x, y;
    float *samples; /* four */
};

extern const struct kernel probe_kernel;
