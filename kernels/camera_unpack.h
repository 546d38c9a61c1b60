/* Unpacks a camera's pixels: BGR order, and the packed rows of MIPI CSI-2. */
#pragma once

#include "kernels/kernel.h"
#include "kernels/plane.h"

struct camera_unpack_args {
    const unsigned char *from;
    long long pitch;
    int bits; /* of a MIPI sample: 10 or 12 */
    struct plane to;
};

/* 8-bit BGR or BGRA, to as many channels. */
extern const struct kernel camera_bgr_kernel;

/* To one 16-bit channel, which holds the samples' own values. */
extern const struct kernel camera_mipi_kernel;
