/* What an H.264 encoder implements. It puts a `struct h264` first in its own struct. */
#pragma once

#include "encode/video.h"
#include "kernels/yuv.h"

/* How the stream is tagged, in H.264's numbers: sRGB colours, coded with the BT.601 matrix. */
enum {
    H264_PRIMARIES_SRGB = 1,
    H264_TRANSFER_SRGB = 13,
    H264_MATRIX_BT601 = 6,
    H264_FORMAT_UNSPECIFIED = 5,
};

/* Pictures come when the viewer has room, not by a clock. So an encoder is told of one frame rate
 * for good, and steered by the bits of each picture. It opens with the most, which settles the
 * stream's level: no later change alters the SPS. */
enum { H264_FRAME_RATE = 30, H264_LEAST_BITS = 2000 };
int h264_most_bits(struct yuv_frame frame);

struct h264 {
    const char *name;
    struct gpu *gpu;
    struct yuv_frame frame; /* where the next picture goes */
    struct gpu_buffer memory;
    /* These two run on a worker. encode() fills in `unit` and `is_key_frame`. */
    bool (*set_bits)(struct h264 *codec, int bits_per_picture, struct error *error);
    bool (*encode)(struct h264 *codec, bool wants_key_frame, struct video_result *result,
                   struct error *error);
    /* Frees the implementation's own members. Accepts one that is half opened. */
    void (*close)(struct h264 *codec);
};

/* Lays out and allocates `frame`, of at least this size: NV12 on the device, I420 on the host. */
bool h264_reserve_frame(struct h264 *codec, int width, int height, enum placement placement,
                        struct error *error);

/* Accepts NULL. */
void h264_close(struct h264 *codec);

typedef struct h264 *h264_opener(struct gpu *gpu, int width, int height, struct error *error);
h264_opener h264_open_nvenc, h264_open_openh264;
