/* H.264 in fragmented MP4: a header, and then one fragment for each picture. Such a file plays up
 * to wherever it is cut off. Any thread may call these. */
#pragma once

#include "base/clock.h"
#include "encode/video.h"

/* Players can only seek to key frames. */
enum { MP4_KEY_FRAME_INTERVAL = 2 * SECOND };

struct mp4_track {
    int width, height; /* as given to the encoder */
    struct h264_colour colour;
    int ticks_per_second;
    int pixel_width, pixel_height; /* their ratio is a pixel's shape; zeros for a square */
};

struct mp4_sample {
    struct blob *access_unit; /* Annex B */
    int64_t time;             /* in ticks, from any origin */
};

struct mp4_muxer;

/* `is_file` keeps the index that mp4_finish() needs, of 24 bytes for each picture. */
struct mp4_muxer *mp4_create(struct mp4_track track, bool is_file);

/* Accepts NULL. */
void mp4_destroy(struct mp4_muxer *muxer);

/* The bytes that add a picture, which is shown until `end`. The first must be a key frame, and its
 * bytes begin with the header. */
struct blob *mp4_add(struct mp4_muxer *muxer, struct mp4_sample sample, int64_t end,
                     struct error *error);

enum { MP4_PATCH_AT = 32, MP4_PATCH_SIZE = 16 };

/* Makes an ordinary MP4 of a file that has all its pictures, since editors and some players cannot
 * seek among fragments. Append the index that this returns, and then write `patch` at MP4_PATCH_AT.
 * The patch opens one data box around the old header and the fragments. */
struct blob *mp4_finish(const struct mp4_muxer *muxer, uint8_t patch[MP4_PATCH_SIZE]);
