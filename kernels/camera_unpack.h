/* Unpacks the packed rows of MIPI CSI-2. */
#pragma once

#include "kernels/kernel.h"
#include "kernels/plane.h"

struct camera_unpack_args {
    const unsigned char *from;
    long long pitch;
    int bits; /* of a MIPI sample: 10 or 12 */
    struct plane to;
};

/* To one 16-bit channel, which holds the samples' own values. */
extern const struct kernel camera_mipi_kernel;
