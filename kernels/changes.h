/* Finds the regions in which a picture differs from the last one. */
#pragma once

#include "kernels/kernel.h"
#include "kernels/plane.h"

/* The launch grid counts cells of this many pixels. */
enum { CHANGES_CELL_WIDTH = 4, CHANGES_CELL_HEIGHT = 2 };

struct changes_args {
    struct plane picture, last;
    int region_width, region_height, columns;
    bool marks_all; /* and `last` is not read */
    unsigned version;
    unsigned *versions, *host_versions; /* one for each region, for kernels and for the host */
};

extern const struct kernel changes_kernel;
