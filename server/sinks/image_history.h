/* The recent images of a stream whose frames cannot be made again from a source's, such as a
 * shader's. A stored frame has the output that was on view, and those of the other passes as far as
 * they are cheap to keep. On a GPU a large history leaves only its newest few frames and the held
 * one on the card. The others are parked in host memory. For the render thread. */
#pragma once

#include "data/pass.h"

/* With one frame there would be nothing to look back at. */
enum { HISTORY_LEAST_DEPTH = 2, HISTORY_MAX_DEPTH = 256, HISTORY_MAX_OUTPUTS = 64 };

/* The stream's clock when a frame was made. */
struct clock_reading {
    double time;
    int index;
};

/* All zeros is an empty one. */
struct image_history {
    struct stored_frame *frames[HISTORY_MAX_DEPTH + 1]; /* the newest first */
    int count;
    struct stored_frame *held; /* the one on show, which is never dropped; NULL for the live one */
};

/* One output of one pass, as it is now. */
struct history_output {
    const char *pass;
    int index;
    struct image *image;
};

struct history_job {
    struct history_output outputs[HISTORY_MAX_OUTPUTS]; /* the one on view first */
    int output_count;
    struct frame_stamp stamp;
    struct clock_reading clock;
    int depth;
    size_t memory_cap;
};

/* Queues storing copies of the outputs, as a new frame if any has changed. The oldest frames go,
 * beyond `depth` and `memory_cap` bytes. Frames that come faster than they can leave the card are
 * thinned out. */
bool image_history_store(struct image_history *history, const struct history_job *job,
                         struct error *error);

/* These count from the oldest frame, and -1 stands for the live one. */
void image_history_hold(struct image_history *history, int64_t index);
int64_t image_history_held(const struct image_history *history);
struct frame_stamp image_history_stamp(const struct image_history *history, int64_t index);

/* Of the held frame. */
struct clock_reading image_history_clock(const struct image_history *history);

/* That output as it was in the frame on show, until the next image_history_store(). For a pass that
 * did not run then, it is what was on view. Fails with ERROR_NOT_FOUND if it was not kept. */
struct image *image_history_recall(const struct image_history *history,
                                   struct history_output output, struct error *error);

/* Drops every frame. */
void image_history_clear(struct image_history *history);

/* For a stream that nobody watches: parks every frame. See image_park(). */
bool image_history_park(struct image_history *history, struct error *error);
