/* What the files of this folder share.
 *
 * A round is one submit, wait and collect. In it plan.c decides what each viewer with room on its
 * link could be sent; layers, sheets and video lanes make the bytes; and pack.c, which by then
 * knows what has changed, puts a frame in the viewer's outbox.
 *
 * One lock guards the viewers, and is never held while encoding or using the GPU. */
#pragma once

#include <pthread.h>
#include <sys/queue.h>

#include "base/clock.h"
#include "sinks/delivery/flow.h"
#include "sinks/delivery/layers.h"
#include "sinks/delivery/sheet.h"
#include "sinks/viewer.h"

enum {
    REST_DELAY = 200 * MILLISECOND, /* making the sheet takes about the rest of a quarter second */
    BUSY_STREAK = 3, /* after this many large changes, the next is expected to be one */
};

/* How a moving picture is sent. */
struct manner {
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
    /* Which pieces are as good as this viewer can get them: PNG, or failing that the best JPEG. */
    int final_count;
    bool is_final[MAX_PIECES];
};

/* What a viewer gets in this round if the picture is still at rest. */
enum refinement {
    REFINE_NOTHING,
    REFINE_SIZE, /* pieces need a canvas of the full size, which only a whole picture brings */
    REFINE_PIECES,
};

struct plan {
    bool has_room;
    struct manner manner; /* with no codec, if the picture cannot have changed */
    struct layer *layer;
    bool is_trial; /* the manner is above the viewer's step, so it suits only a small change */
    enum refinement refinement;
    struct layer *refined_layer;
};

struct viewer {
    LIST_ENTRY(viewer) link;
    struct delivery *delivery;
    struct viewer_options options;
    int64_t opened_at;

    unsigned codecs; /* none until it starts */
    struct viewer_wish wish;
    bool is_hidden;

    struct flow flow;
    struct ladder ladder;
    struct plan plan;
    struct delivery_canvas canvas;
    struct parcel *outbox;

    struct lane *lane;
    bool awaits_sheet;
    struct stamp awaited;   /* what that sheet's frame will say */
    int64_t video_retry_at; /* after a refusal */
    int64_t retry_at;       /* after a failure that left it no codec */

    struct manner manner; /* of the last moving frame */
    const char *encoder;
    char fallback[256];
    bool has_news;
    struct error failure;
};

/* One viewer's H.264 encoder. It outlives its viewer, since only the render thread may close it. */
struct lane {
    LIST_ENTRY(lane) link;
    struct delivery *delivery;
    struct viewer *viewer; /* NULL once that has no more use for it */
    struct video_quota *quota;
    bool is_busy;  /* a worker has it */
    bool is_stale; /* its viewer has started afresh since the job began */
    /* The render thread sets these, while it is not busy. */
    struct video_encoder *encoder;
    int width, height, bit_rate;
    struct manner manner;
    bool is_needed, wants_key_frame;
    struct edition edition;
};

struct delivery {
    struct waker waker;

    /* The render thread's own. */
    struct layers layers;
    struct changes *changes;
    uint64_t compared; /* the version of the image that `edition` describes */
    struct picture submitted;
    int64_t submitted_at;
    bool is_new;          /* the submitted image has not been compared before */
    int busy_streak;      /* how many pictures in a row have changed in most cells */
    struct bitmap pixels; /* for the next sheet */

    pthread_mutex_t lock;
    LIST_HEAD(, viewer) viewers;
    LIST_HEAD(, lane) lanes; /* only the render thread adds and removes */
    int viewer_count;
    struct edition edition;
    int64_t changed_at;
    bool has_skipped; /* the last picture came when no viewer had room, so the edition is older */
    struct sheet *sheet, *draft; /* the last complete one, and the one being made */
    struct delivery_counters counters;
    /* What the render thread was last told. It is woken only when that no longer holds. */
    bool said_wanted;
    int64_t said_at, said_due;
};

void timing_add(struct timing *timing, int64_t time);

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
    return version == 0 || version != viewer->delivery->edition.stamp.version;
}

static inline bool viewer_lacks_revision(const struct viewer *viewer)
{
    return !viewer->options.wants_whole_files &&
           viewer->canvas.stamp.revision != viewer->delivery->edition.stamp.revision;
}

static inline bool sheet_is_current(const struct delivery *delivery, const struct sheet *sheet)
{
    return sheet && sheet->edition.stamp.version == delivery->edition.stamp.version;
}

/* Tells it why it gets no frames, and leaves it out for a while. */
void viewer_fail(struct viewer *viewer, const struct error *error);

/* plan.c */

/* When it can take a frame, which may be in the past, or NEVER. */
int64_t plan_ready_at(const struct viewer *viewer, int64_t now);

/* When it needs a round even if the picture stays the same, given that time. */
int64_t plan_due(const struct viewer *viewer, int64_t ready_at);

/* Fills in its plan for the submitted picture. Returns whether that takes a new sheet. */
bool plan_round(struct viewer *viewer, int64_t now);

/* The quality of the final pieces, for a viewer that takes no PNG. */
int plan_best_quality(const struct viewer *viewer);

/* pack.c */

/* Carries out its plan, now that the edition is up to date. */
void pack_round(struct viewer *viewer, int64_t now);

/* For a viewer that awaits it. */
void pack_sheet(struct viewer *viewer, const struct sheet *sheet);

/* For a viewer whose lane has encoded it. */
void pack_video(struct viewer *viewer, struct blob *unit, bool is_key_frame);

/* lanes.c */

/* Has its lane take the picture in this round. False, with the reason noted, if it can have none.
 */
bool lane_need(struct viewer *viewer, struct manner manner);

/* Starts encoding what the lane has taken. */
void lane_finish(struct lane *lane);

/* Gives up its lane, if it has one. */
void lane_release(struct viewer *viewer);

/* These two are for the render thread, without the lock. */
void lanes_submit(struct delivery *delivery);
void lanes_close_released(struct delivery *delivery);
