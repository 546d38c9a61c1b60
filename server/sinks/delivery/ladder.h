/* Which quality step suits one viewer. Steps give up JPEG quality first, then resolution. They are
 * few, so that viewers share encoded parts. This reads no clock. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A scale counts 24ths of the picture's width and height. */
enum { FULL_SCALE = 24, LADDER_INTERVALS = 5 };

struct rung {
    int scale, quality;
    int video_scale; /* H.264 carries more pixels over the same link */
    int frame_rate;  /* what the link must carry, or the step is too high */
};

/* All zeros is the top step. */
struct ladder {
    /* Its user sets this: the viewer takes video, from an encoder that is faster than any stream.
     */
    bool has_fast_video;

    int rung;
    int proven; /* one more than the rung that was held before a collapse, or 0 */

    double density;                           /* bytes per pixel at the top step */
    double demand;                            /* bytes per frame at the top step */
    double interval;                          /* between frames */
    int64_t last_intervals[LADDER_INTERVALS]; /* the newest first */
    int64_t noted_at;                         /* of the last frame */

    int leaning; /* how many frames in a row spoke for a lower step, or if negative a higher */
    int64_t leaning_since, climbed_at, moved_at;
    int failed_climbs;
    bool is_video, has_left_video; /* the last frame; the last climb */
    int failed_returns;            /* from video to JPEG */

    int earned_scale;  /* what video has shown that it can afford, or 0 */
    double video_load; /* the share of its bit rate that it uses */
    int64_t judged_at;
};

const struct rung *ladder_step(const struct ladder *ladder);

/* Whether video would give the better picture or frame rate. A fast encoder does as soon as the top
 * step does not keep up with the stream, and any other where JPEG would lose resolution. */
bool ladder_prefers_video(const struct ladder *ladder);

/* The usual time between frames of late, which a pause or a late frame does not sway. */
int64_t ladder_frame_interval(const struct ladder *ladder);

/* The step's own, or more for video that compresses well. */
int ladder_video_scale(const struct ladder *ladder);

const struct rung *ladder_top(void);

/* The step's JPEG quality, or that of the worst step that has every pixel. */
int ladder_full_size_quality(const struct ladder *ladder);

/* Learns how well the picture compresses, from JPEG parts that covered `pixels` of it. */
void ladder_weigh(struct ladder *ladder, int scale, int quality, double bytes, double pixels);

/* Learns the demand from a frame of a moving picture, in which that many pixels have changed. */
void ladder_note_frame(struct ladder *ladder, double pixels, int64_t now);

/* Learns from a predicted video frame that took this share of the bits that the link could afford.
 */
void ladder_note_video(struct ladder *ladder, double load, int64_t now);

/* Chooses the step. Call it with each measurement of the link, in bytes per microsecond. */
void ladder_adapt(struct ladder *ladder, double rate, int64_t now);

/* The JPEG quality at which that many pixels, at full size, hold the link only briefly. */
int ladder_affordable_quality(const struct ladder *ladder, double pixels, double rate);
