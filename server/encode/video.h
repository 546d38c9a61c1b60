/* H.264 for one viewer, by NVENC where an encoder opens and by OpenH264 otherwise. Every picture
 * that goes in comes out, as one Annex B access unit with its colour tagged. For the render thread.
 */
#pragma once

#include "gpu/image.h"

struct video_job {
    struct image *picture; /* rgba8, of the encoder's size */
    int bit_rate;          /* per second. Changing it costs no key frame */
    int frame_rate;        /* how often pictures are expected */
    bool wants_key_frame;  /* an IDR with SPS and PPS, which the first always is */
};

struct video_result {
    struct blob *unit; /* the callee's to release. NULL on failure, which is final */
    bool is_key_frame;
    const struct error *error;
};

/* Called on any thread. */
typedef void video_callback(void *context, const struct video_result *result);

struct video_encoder;

/* Whether H.264 can carry this size: up to 4096 a side, and the area of 4096x2304. */
bool video_size_fits(int width, int height);

/* An odd or tiny size is padded, so the viewer crops. A size that does not fit is refused. */
struct video_encoder *video_encoder_create(struct gpu *gpu, int width, int height,
                                           struct error *error);

/* Waits for a callback that is outstanding. */
void video_encoder_destroy(struct video_encoder *encoder);

/* "NVENC" or "OpenH264". */
const char *video_encoder_name(const struct video_encoder *encoder);

/* Why it is not NVENC, or NULL. */
const char *video_encoder_fallback(const struct video_encoder *encoder);

/* One job at a time: submit, gpu_wait(), finish, and then the callback. Submitting converts the
 * picture; finishing hands it to the encoder and returns at once. A job that is not
 * finished is forgotten. */
bool video_encoder_submit(struct video_encoder *encoder, const struct video_job *job,
                          struct error *error);
void video_encoder_finish(struct video_encoder *encoder, video_callback *done, void *context);
