/* Turns a camera's YUV into RGB. */
#pragma once

#include "kernels/kernel.h"
#include "kernels/plane.h"

/* Steps and pitches are in bytes. 16-bit samples are aligned to their size. */
struct camera_yuv_args {
    const unsigned char *y, *u, *v;
    int luma_step, chroma_step;
    long long luma_pitch, chroma_pitch;
    int chroma_shift_x, chroma_shift_y; /* 1 if two columns, or two rows, share their chroma */
    /* (sample - zero) * scale is 0..1 for luma, and -0.5..0.5 for chroma. */
    float luma_zero, luma_scale, chroma_zero, chroma_scale;
    float red_v, green_u, green_v, blue_u; /* what chroma adds to luma */
    struct plane to;
};

extern const struct kernel camera_yuv8_kernel, camera_yuv16_kernel;
