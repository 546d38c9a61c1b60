/* H.264 from the best encoder that works: NVENC, our own or OpenH264. Every picture that goes in
 * comes out, as one Annex B access unit with its colour tagged. For the render thread. */
#pragma once

#include "encode/h264/encoder.h"

enum video_kind { VIDEO_AUTO, VIDEO_NVENC, VIDEO_FARGLASS, VIDEO_OPENH264, VIDEO_KIND_COUNT };

struct video_options {
    enum video_kind choice;
    int limit; /* on encoders that are open at once; 0 leaves it to each kind's own */
};

/* Sets the options of the whole process, since the cores and the card that encoders share are the
 * process's too. Fails if the chosen kind does not work here. */
bool video_start(struct gpu *gpu, struct video_options options, struct error *error);

/* Any thread may ask. */
int video_encoders_open(void);

enum { VIDEO_MATRIX_BT709 = 1, VIDEO_MATRIX_BT601 = 6, VIDEO_MATRIX_BT2020 = 9 };

/* What rgba8 pictures become: sRGB, coded with the BT.601 matrix in limited range. */
#define VIDEO_COLOUR_SRGB ((struct h264_colour){1, 13, VIDEO_MATRIX_BT601, false})

struct video_format {
    int width, height; /* an odd side is rounded up */
    struct h264_colour colour;
    int qp;       /* a fixed quantiser, or 0 to follow each job's bits */
    bool may_pad; /* the receiver crops, so a picture that is too small for an encoder may grow */
};

/* Whether H.264 can carry this size: up to 4096 a side, and the area of 4096x2304. */
bool video_size_fits(int width, int height);

/* Shrinks a size, in proportion, until it fits. */
struct shape video_fit_size(struct shape size);

struct video_encoder;

struct video_encoder *video_encoder_create(struct gpu *gpu, struct video_format format,
                                           struct error *error);

/* Waits for a callback that is outstanding. Accepts NULL. */
void video_encoder_destroy(struct video_encoder *encoder);

/* "NVENC", "Farglass" or "OpenH264". */
const char *video_encoder_name(const struct video_encoder *encoder);

/* Whether it encodes on the CPU. */
bool video_encoder_uses_cores(const struct video_encoder *encoder);

/* Why it is not the first choice, or NULL. */
const char *video_encoder_fallback(const struct video_encoder *encoder);

/* About how many pixels a second it encodes. */
double video_encoder_speed(const struct video_encoder *encoder);

/* The same for the kind that is likely to open next, or 0 if none has room. */
double video_next_speed(const struct gpu *gpu);

struct video_job {
    struct video_encoder *encoder;
    /* The picture, of the encoder's size: rgba8, or else I420 in host memory, whose samples are
     * encoded as they are. Its rows have no padding, and its chroma sides are rounded up. */
    struct image *picture;
    const uint8_t *i420;
    int bits, key_frame_bits; /* what the picture should take, in either case */
    int cut_bits;             /* what it may take instead if the scene has changed, or 0 */
    bool wants_key_frame;     /* an IDR with SPS and PPS. Others may come unasked */
};

struct video_result {
    struct blob *access_unit; /* the receiver's to release; NULL on failure */
    bool is_key_frame;
    const struct error *error;
    bool may_retry; /* the next job will go to another kind of encoder, if there is one */
};

typedef void video_callback(void *context, const struct video_result *result);

/* Each encoder takes one job at a time: submit, gpu_wait(), collect. Jobs that are submitted
 * together share their launches. One that is not collected is forgotten. */
void video_encoders_submit(const struct video_job *jobs, int count);

/* Calls `done` once: before returning, or on a worker if the encoder still has work to do. */
void video_encoder_collect(struct video_encoder *encoder, video_callback *done, void *context);

/* All three steps, for a caller that can wait, and again with the next kind if one fails. */
struct blob *video_encode_now(const struct video_job *job, struct error *error);
