/* What a kind of H.264 encoder implements. */
#pragma once

#include "encode/video.h"
#include "kernels/yuv.h"

/* One open encoder. An implementation puts this first in its own struct. */
struct video_session {
    const struct video_backend *backend;
    struct gpu *gpu;
    struct video_format format;
    struct video_job job; /* the current one. It wants a key frame until one has been made */
    /* For encoders that read YUV from memory. */
    struct yuv_frame frame;
    struct gpu_buffer memory;
};

struct video_limits {
    double speed;    /* about how many pixels a second one encoder takes */
    double capacity; /* how many pixels the open encoders' pictures may have in all */
    bool uses_cores; /* all kinds that do share one capacity */
};

struct video_backend {
    const char *name;
    size_t session_size;
    struct video_limits (*limits)(const struct gpu *gpu);
    /* Failing with ERROR_UNAVAILABLE says that no later try would succeed. */
    bool (*open)(struct video_session *session, struct error *error);
    /* Queues the sessions' jobs. */
    bool (*submit)(struct video_session *const *sessions, int count, struct error *error);
    /* After gpu_wait(): fills in `access_unit` and `is_key_frame`. */
    bool (*collect)(struct video_session *session, struct video_result *result,
                    struct error *error);
    bool collects_on_worker; /* because the encoding happens only then */
    /* Frees the implementation's own members. Accepts a session that is half opened. */
    void (*close)(struct video_session *session);
};

extern const struct video_backend video_nvenc, video_farglass, video_openh264;

/* Pictures come when a viewer has room, not by a clock. So a library is told of one frame rate for
 * good, and is steered by the bits of each picture. It opens with the most, which settles the
 * stream's level: no later change alters the SPS. */
enum { VIDEO_NOMINAL_FRAME_RATE = 30, VIDEO_LEAST_BITS = 2000, VIDEO_FORMAT_UNSPECIFIED = 5 };
int video_most_bits(struct yuv_frame frame);

/* Allocates `frame`: NV12 on the device, I420 on the host. A picture below the least size is
 * padded, if its format allows that. */
bool video_reserve_frame(struct video_session *session, int least_width, int least_height,
                         enum placement placement, struct error *error);

/* A submit() that brings each job's picture into `frame`. */
bool video_fill_frames(struct video_session *const *sessions, int count, struct error *error);
