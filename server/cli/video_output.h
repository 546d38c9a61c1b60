/* The H.264 that `farglass render` writes, in MP4 or as Annex B. Encoding is for the render thread
 * and writing for the main one. They share only the format, which the first picture settles. */
#pragma once

#include "base/file_writer.h"
#include "encode/bit_rate.h"
#include "encode/mp4.h"

struct video_output {
    const char *path;
    bool is_mp4;
    int frames, seconds;           /* the frame rate, as their ratio */
    int pixel_width, pixel_height; /* as in `struct mp4_track` */
    struct video_format format;    /* with no size, it takes the first picture's */
    struct bit_budget budget;      /* unless the format has a quantiser */
    /* Private. */
    struct video_encoder *encoder;
    struct image *fitted;
    int64_t encoded, written;
    double written_bits;
    struct file_writer writer;
    struct mp4_muxer *muxer;
    bool can_seek;
};

/* The next access unit, of an rgba8 picture, or with a NULL `picture` of `i420`. */
struct blob *video_output_encode(struct video_output *video, struct gpu *gpu, struct image *picture,
                                 const uint8_t *i420, struct error *error);
void video_output_close_encoder(struct video_output *video);

/* A new file grows in its place, and plays as far as it goes. An old one is left as it is until
 * video_output_finish(). */
bool video_output_write(struct video_output *video, struct blob *access_unit, struct error *error);

/* Does nothing if nothing was written. */
bool video_output_finish(struct video_output *video, struct error *error);

/* Accepts one that is finished. */
void video_output_abandon(struct video_output *video);
