/* The way from a stream's source to its history and its recorder. It chooses the frames to store,
 * and has a worker copy those to host memory, so that neither a program nor the render thread
 * waits. Any thread may call these.
 *
 *     intake_offer() ──┬──► intake_take(): for history, at once
 *                      └──► a worker's copy ──► replaces history's frame, and goes to the sink */
#pragma once

#include "sinks/frame_history.h"

struct intake;

/* No frame of more than half of `memory_cap` is stored. The waker is intake_has_copied()'s. */
struct intake *intake_create(struct gpu *gpu, struct waker waker, size_t memory_cap);

/* Returns at once. The sink is not called again. */
void intake_destroy(struct intake *intake);

/* How many of the frames are worth storing. Flushed ones always are, and at least two a second. */
enum demand {
    DEMAND_UNWATCHED, /* up to 30 frames and 100 MB a second */
    DEMAND_WATCHED,   /* up to 120 frames and 1 GB a second */
    DEMAND_ALL,
};

/* Takes a reference of its own. A frame with the time of the last one is that frame again, which
 * may now be flushed. */
void intake_offer(struct intake *intake, struct frame *frame, enum demand demand);

/* Stores the newest frame after all, if it was passed over. */
void intake_store_newest(struct intake *intake);

/* The same, and then lets go of it. Later frames belong to another run, unless they start at a
 * later step than this one did. */
void intake_end_run(struct intake *intake);

/* See struct history_limits. Below the least, frames go only to the sink. */
void intake_set_depth(struct intake *intake, int depth);

/* The oldest arrival that history has yet to take, which the caller then owns. Or NULL. */
struct arrival *intake_take(struct intake *intake);

/* Whether an arrival that was taken needs no more copying. If it does, the waker will tell when to
 * ask again. */
bool intake_has_copied(struct intake *intake, struct arrival *arrival);

struct intake_state {
    int64_t offered;
    bool has_unstored; /* the newest frame was passed over */
    bool is_too_large; /* and that was for its size */
    bool lacks_memory; /* arrivals that waited for history were thinned out */
};

struct intake_state intake_state(struct intake *intake);

/* Gets every frame that it wants, whether or not history does. No lock of a stream is held. */
struct frame_sink {
    bool (*wants)(void *context, const struct frame *frame); /* on the offering thread */
    /* In order, on a worker. The frame is borrowed, and needs no copy. It is NULL if that failed.
     */
    void (*take)(void *context, struct frame *frame);
    void *context;
};

/* All zeros is none. The sink before it is not called after this returns. */
void intake_set_sink(struct intake *intake, struct frame_sink sink);

/* Whether every frame that was offered has been copied, and given to the sink. */
bool intake_is_idle(struct intake *intake);
