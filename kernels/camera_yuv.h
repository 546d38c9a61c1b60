/* Turns a camera's 8-bit YUV into RGB: BT.601 with limited range, as V4L2 and FFmpeg assume. */
#pragma once

#include "kernels/kernel.h"
#include "kernels/plane.h"

/* Two neighbours in a row share their chroma. Steps and pitches are in bytes. */
struct camera_yuv_args {
    const unsigned char *y, *u, *v;
    int luma_step, chroma_step;
    long long luma_pitch, chroma_pitch;
    int chroma_shift; /* 1 if two rows share it too */
    struct plane to;
};

extern const struct kernel camera_yuv_kernel;
