/* From rgba8 to the 4:2:0 YUV that video encoders take, in BT.601 with limited range.
 * With BT.709, Chromium's software conversion misses saturated blues by 9 levels. */
#pragma once

#include "kernels/kernel.h"
#include "kernels/plane.h"

/* The launch grid counts cells of this many pixels. Past the picture, its edges repeat. */
enum { YUV_CELL_WIDTH = 16, YUV_CELL_HEIGHT = 2 };

/* The planes follow each other: luma, then Cb and Cr. */
struct yuv_frame {
    unsigned char *data;
    int width, height;   /* even */
    int pitch;           /* of luma, a multiple of YUV_CELL_WIDTH */
    bool is_interleaved; /* NV12, whose one chroma plane has that pitch; else I420, with half of it
                          */
};

struct yuv_args {
    struct plane picture;
    struct yuv_frame frame;
};

extern const struct kernel yuv_kernel;
