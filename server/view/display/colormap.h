/* The colours that a single quantity is shown in. */
#pragma once

#include "kernels/display/paint.h"

enum colormap {
    COLORMAP_GRAY,
    COLORMAP_VIRIDIS,
    COLORMAP_MAGMA,
    COLORMAP_TURBO,
    COLORMAP_COOLWARM,
    COLORMAP_INFERNO,
    COLORMAP_PLASMA,
    COLORMAP_CIVIDIS,
    COLORMAP_TWILIGHT,
    COLORMAP_LABELS, /* has no levels: see kernels/display/labels.h */
};

/* In that order, ending in NULL. */
extern const char *const colormap_names[];

/* The colour at `level`, from 0 to 1, as the picture stores it. */
unsigned colormap_at(enum colormap map, double level);
