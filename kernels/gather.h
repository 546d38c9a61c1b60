/* Makes a list of vertices from another program's arrays of positions and colours. */
#pragma once

#include "kernels/array.h"

/* Each array is one row, with a pixel for each point. */
struct gather_args {
    struct array positions;
    struct array colours; /* no channels for none, one for values, or else red, green and blue */
    struct plane to;      /* rgba32f, in linear memory */
};

extern const struct kernel gather_kernel;
