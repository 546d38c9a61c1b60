/* What an H.264 encoder implements. It puts a `struct h264` first in its own struct. */
#pragma once

#include "encode/video.h"
#include "kernels/yuv.h"

/* How the stream is tagged: H.264's number for BT.709 primaries, transfer and matrix alike. */
enum { H264_BT709 = 1, H264_FORMAT_UNSPECIFIED = 5 };

struct h264_rate {
    int bit_rate, frame_rate;
};

/* What an encoder is opened with, before the first job says better. */
#define H264_FIRST_RATE ((struct h264_rate){4000000, 30})

struct h264 {
    const char *name;
    struct gpu *gpu;
    struct yuv_frame frame; /* where the next picture goes */
    struct gpu_buffer memory;
    /* These two run on a worker. encode() fills in `unit` and `is_key_frame`. */
    bool (*set_rate)(struct h264 *codec, struct h264_rate rate, struct error *error);
    bool (*encode)(struct h264 *codec, bool wants_key_frame, struct video_result *result,
                   struct error *error);
    /* Frees the implementation's own members. Accepts one that is half opened. */
    void (*close)(struct h264 *codec);
};

/* Lays out and allocates `frame`, of at least this size. NV12 is for the device. */
bool h264_reserve_frame(struct h264 *codec, int width, int height, enum placement placement,
                        struct error *error);

/* Accepts NULL. */
void h264_close(struct h264 *codec);

struct h264 *h264_open_nvenc(struct gpu *gpu, int width, int height, struct error *error);
struct h264 *h264_open_openh264(struct gpu *gpu, int width, int height, struct error *error);
