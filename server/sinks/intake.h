/* The way from a stream's source to its history and its recorder. It chooses the frames to store,
 * and has a worker copy those to host memory, so that neither a program nor the render thread
 * waits. Any thread may call these.
 *
 *     intake_offer() ──┬──► intake_take(): for history, at once
 *                      └──► a worker's copy ──► replaces history's frame, and goes to the recorder
 */
#pragma once

#include "sinks/frame_history.h"
#include "sinks/recorder.h"

struct intake;

/* The bytes that a stream's stored frames may take. That is `least`, unless the run has frames so
 * large that only a few would fit. No frame of more than half of `most` is stored. */
struct history_memory {
    size_t least, most;
};

/* The waker is intake_has_copied()'s. */
struct intake *intake_create(struct gpu *gpu, struct waker waker, struct history_memory memory);

/* Returns at once. Copies that are queued are still made. */
void intake_unref(struct intake *intake);

/* How many of the frames are worth storing. Flushed ones always are, and at least two a second. */
enum demand {
    DEMAND_UNWATCHED, /* up to 30 frames and 100 MB a second */
    DEMAND_WATCHED,   /* up to 120 frames and 1 GB a second */
    DEMAND_ALL,
};

/* Takes a reference of its own. A frame with the time of the last one is that frame again, which
 * may now be flushed. `reservation` is NULL, or is filled whether or not history wants the frame.
 */
void intake_offer(struct intake *intake, struct frame *frame, enum demand demand,
                  struct reservation *reservation);

/* Stores the newest frame after all, if it was passed over. */
void intake_store_newest(struct intake *intake);

/* The same, and then lets go of it. Later frames belong to another run, unless they start at a
 * later step than this one did. */
void intake_end_run(struct intake *intake);

/* See struct history_limits. Below the least, frames go only to the recorder. */
void intake_set_depth(struct intake *intake, int depth);

/* The oldest arrival that history has yet to take, which the caller then owns. Or NULL. */
struct arrival *intake_take(struct intake *intake);

/* Whether an arrival that was taken needs no more copying. If it does, the waker will tell when to
 * ask again. */
bool intake_has_copied(struct intake *intake, struct arrival *arrival);

struct intake_state {
    int64_t offered;
    size_t memory_cap;
    bool has_unstored; /* the newest frame was passed over */
    bool is_too_large; /* and that was for its size */
    bool lacks_memory; /* arrivals that waited for history were thinned out */
};

struct intake_state intake_state(struct intake *intake);
