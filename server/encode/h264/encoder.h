/* Our own H.264 encoder: Constrained Baseline, one slice and one reference. Its kernels are in
 * kernels/h264/, and give the same bytes on both back ends. For the render thread.
 *
 * One job at a time: submit, gpu_wait(), collect. A job that is not collected is forgotten, and
 * the next picture is predicted from the last one that was. */
#pragma once

#include "gpu/image.h"

enum { H264_LEAST_QP = 10, H264_MOST_QP = 51 };

/* How a stream is tagged, in H.264's numbers. */
struct h264_colour {
    int primaries, transfer, matrix;
    bool is_full_range;
};

struct h264_encoder;

struct h264_job {
    struct h264_encoder *encoder;
    /* The picture, of the encoder's size. Either rgba8, which is converted with the BT.601 matrix
     * to limited range, or else I420 in host memory, whose samples are encoded as they are. Its
     * rows have no padding, and the sides of its chroma planes are rounded up. */
    struct image *picture;
    const uint8_t *i420;
    int bits;             /* what this picture should take, if `qp` is 0 and H264_MOST_QP allows */
    int cut_bits;         /* what it may take instead if the scene has changed, or 0 */
    int qp;               /* a fixed quantiser, or 0. A key frame's is 3 lower */
    bool wants_key_frame; /* an IDR with SPS and PPS, which the first picture always is */
};

struct h264_result {
    struct blob *access_unit; /* Annex B. The caller releases it, on any thread */
    bool is_key_frame;
    int qp;
};

/* From 1x1 to the area of 4096x2304. An odd side is rounded up, so the viewer crops. */
struct h264_encoder *h264_encoder_create(struct gpu *gpu, int width, int height,
                                         struct h264_colour colour, struct error *error);

/* Accepts NULL. */
void h264_encoder_destroy(struct h264_encoder *encoder);

/* Queues jobs for different encoders of one GPU. They share launches, so submit all at once. */
bool h264_encoders_submit(const struct h264_job *jobs, int count, struct error *error);

bool h264_encoder_collect(struct h264_encoder *encoder, struct h264_result *result,
                          struct error *error);

/* For tests: the picture that was collected last, as a decoder must have it. It is I420, padded to
 * whole macroblocks. This waits for the GPU. */
struct blob *h264_encoder_reconstruction(struct h264_encoder *encoder, struct error *error);
