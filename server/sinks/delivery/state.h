/* What the files of this folder share.
 *
 * A round is one submit, wait and collect. In it plan.c decides what each viewer with room on its
 * link could be sent. The JPEG cache, the lossless tiles and the video senders make the bytes. Then
 * pack.c, which by now knows what has changed, puts a frame in the viewer's outbox.
 *
 * One lock guards the viewers, and is never held while encoding or using the GPU. */
#pragma once

#include <pthread.h>
#include <sys/queue.h>

#include "base/clock.h"
#include "encode/video.h"
#include "sinks/delivery/jpeg_cache.h"
#include "sinks/delivery/lossless_tiles.h"
#include "sinks/delivery/video_budget.h"
#include "sinks/viewer.h"

enum {
    REST_DELAY = 200 * MILLISECOND, /* PNG then takes about the rest of a quarter second */
    BUSY_STREAK = 3, /* after this many large changes, the next is expected to be one */
};

/* How a moving picture is sent. */
struct encoding {
    enum frame_codec codec;
    int scale, quality;
};

/* What a viewer shows once it has drawn all that has been packed for it. */
struct delivery_canvas {
    struct stamp stamp; /* with version 0, it needs a whole picture */
    int width, height;
    enum frame_codec codec; /* of the last frame */
    int64_t moved_at;
    bool has_rested; /* and no change since has been too large for the link at full size */
    /* Which tiles are as good as this viewer can get them: PNG, or failing that the best JPEG. */
    int final_count;
    bool is_final[MAX_TILES];
};

/* What a viewer gets in this round if the picture is still at rest. */
enum refinement {
    REFINE_NOTHING,
    REFINE_SIZE, /* tiles need a canvas of the full size, which only a whole picture brings */
    REFINE_TILES,
};

struct plan {
    bool has_room;
    struct encoding encoding; /* with no codec, if the picture cannot have changed */
    struct jpeg_tiles *jpeg;
    bool is_trial; /* the encoding is above the viewer's step, so it suits only a small change */
    enum refinement refinement;
    struct jpeg_tiles *refined_jpeg;
};

struct viewer {
    LIST_ENTRY(viewer) link;
    struct delivery *delivery;
    struct viewer_options options;
    int64_t opened_at;

    unsigned codecs; /* none until it starts */
    bool reads_annotations;
    struct viewer_wish wish;
    bool is_hidden;

    struct flow flow;
    struct ladder ladder;
    struct plan plan;
    struct delivery_canvas canvas;
    struct annotation_sender annotations;
    struct frame_message *outbox;

    struct video_sender *sender;
    bool awaits_lossless;
    struct stamp awaited;   /* what their frame will say */
    int64_t video_retry_at; /* after a refusal */
    int64_t retry_at;       /* after a failure that left it no codec */

    struct encoding encoding; /* of the last moving frame */
    const char *encoder;
    double video_speed; /* of its last encoder, which may not be the first choice; 0 before any */
    char fallback[256];
    bool has_news;
    struct error failure;
};

/* One viewer's H.264 encoder. It outlives its viewer, since only the render thread may close it. */
struct video_sender {
    LIST_ENTRY(video_sender) link;
    struct delivery *delivery;
    struct viewer *viewer; /* NULL once that has no more use for it */
    bool is_busy;          /* its encoder has a picture */
    bool is_stale;         /* its viewer has started afresh since the job began */
    /* The render thread sets these, while it is not busy. */
    struct video_encoder *encoder;
    int width, height;
    struct video_budget budget;
    struct encoding encoding;
    bool is_needed, is_committed, wants_key_frame;
    struct change_map map;
};

struct delivery {
    struct waker waker;

    /* The render thread's own. */
    struct jpeg_cache jpegs;
    struct changes *changes;
    uint64_t compared;               /* the version of the image that `map` describes */
    const struct picture *submitted; /* during a round */
    int64_t submitted_at;
    bool is_new;                  /* the submitted image has not been compared before */
    int busy_streak;              /* how many pictures in a row have changed in most cells */
    struct video_job *video_jobs; /* of this round */
    int video_job_count;
    struct bitmap pixels; /* for the next lossless tiles */

    pthread_mutex_t lock;
    LIST_HEAD(, viewer) viewers;
    LIST_HEAD(, video_sender) senders;           /* only the render thread adds and removes */
    LIST_HEAD(, video_recording) recordings;     /* likewise */
    LIST_HEAD(, video_recording) new_recordings; /* which it has yet to add */
    int viewer_count, recording_count;
    struct change_map map;
    struct annotations annotations; /* of the picture that `map` describes */
    int64_t changed_at;
    bool
        has_skipped; /* the last picture came when no viewer had room, so the change map is older */
    struct lossless_tiles *lossless, *draft; /* the last complete one, and the one being made */
    pthread_cond_t draft_has_ended;
    struct delivery_counters counters;
    /* What the render thread was last told. It is woken only when that no longer holds. */
    bool said_wanted;
    int64_t said_at, said_due;
};

void timing_add(struct timing *timing, int64_t time);

/* For the render thread. All jobs of a round are submitted together. */
void delivery_add_video_job(struct delivery *delivery, struct video_job job);

/* Releases the lock, and wakes the render thread if a change to `viewer` gives it work. */
void delivery_unlock_for(struct viewer *viewer);

/* Everything below is called with the lock held, unless it says otherwise. */

static inline bool viewer_accepts(const struct viewer *viewer, enum frame_codec codec)
{
    return viewer->codecs & CODEC_BIT(codec);
}

static inline bool viewer_lacks_pixels(const struct viewer *viewer)
{
    uint32_t version = viewer->canvas.stamp.version;
    return version == 0 || version != viewer->delivery->map.stamp.version;
}

/* Whether it needs a frame even if it has all the pixels. */
static inline bool viewer_lacks_metadata(const struct viewer *viewer)
{
    const struct delivery *delivery = viewer->delivery;
    if (viewer->reads_annotations &&
        annotation_sender_lacks(&viewer->annotations, &delivery->annotations))
        return true;
    return !viewer->options.wants_whole_files &&
           viewer->canvas.stamp.revision != delivery->map.stamp.revision;
}

static inline bool lossless_is_current(const struct delivery *delivery,
                                       const struct lossless_tiles *lossless)
{
    return lossless && lossless->map.stamp.version == delivery->map.stamp.version;
}

/* Tells it why it gets no frames, and leaves it out for a while. */
void viewer_fail(struct viewer *viewer, const struct error *error);

/* plan.c */

/* When it can take a frame, which may be in the past, or NEVER. */
int64_t plan_ready_at(const struct viewer *viewer, int64_t now);

/* When it needs a round even if the picture stays the same, given that time. */
int64_t plan_due(const struct viewer *viewer, int64_t ready_at);

/* Fills in its plan for the submitted picture. Returns whether that takes new lossless tiles. */
bool plan_round(struct viewer *viewer, int64_t now);

/* The quality of the final tiles, for a viewer that takes no PNG. */
int plan_best_quality(const struct viewer *viewer);

/* pack.c */

/* Carries out its plan, now that the change map is up to date. */
void pack_round(struct viewer *viewer, int64_t now);

/* For a viewer that awaits it. */
void pack_lossless(struct viewer *viewer, const struct lossless_tiles *lossless);

/* For a viewer whose sender has encoded it. */
void pack_video(struct viewer *viewer, struct blob *access_unit, bool is_key_frame);

/* What to do about an encoder that is no longer needed, but still has a picture. */
enum if_busy { LEAVE_BUSY, WAIT_FOR_BUSY };

/* video_senders.c */

/* Has its sender take the picture in this round. */
void video_sender_need(struct viewer *viewer, struct encoding encoding);

/* Has what the sender took collected and sent, now that it is known to have changed. */
void video_sender_commit(struct video_sender *sender);

/* Gives up its sender, if it has one. */
void video_sender_release(struct viewer *viewer);

/* For the render thread, without the lock. */
void video_senders_add_jobs(struct delivery *delivery);
void video_senders_collect(struct delivery *delivery);
void video_senders_close_released(struct delivery *delivery, enum if_busy if_busy);

/* video_recording.c */

bool video_recordings_have_room(const struct delivery *delivery);

/* When one needs a round even if the picture stays the same. */
int64_t video_recordings_due(const struct delivery *delivery);

/* For the render thread, without the lock. The last takes in new ones, and frees closed ones. */
void video_recordings_add_jobs(struct delivery *delivery);
void video_recordings_collect(struct delivery *delivery);
void video_recordings_update_list(struct delivery *delivery, enum if_busy if_busy);
