/* A stream's recent frames, and the one that is pinned. A stored frame has the output that was on
 * view, and those of the other passes as far as they are cheap to keep. On a GPU only the newest
 * few frames, the one on show and the pinned one stay on the card. The others are parked in host
 * memory.
 */
#pragma once

#include "gpu/image.h"

enum { HISTORY_MAX_DEPTH = 256, HISTORY_MAX_OUTPUTS = 64 };

/* All zeros is an empty one. For the render thread. */
struct history {
    struct stored_frame *frames[HISTORY_MAX_DEPTH]; /* the newest first */
    int count;
    int back; /* how far back the frame on show is; 0 for the live one */
    struct image *pinned;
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
    double time;  /* the stream's clock */
    bool repeats; /* it is the newest frame over again, so it takes that one's place */
    int depth, back;
    size_t memory_cap;
};

/* Queues storing copies of the outputs, as a new frame if any has changed. The oldest frames go,
 * beyond `depth` and `memory_cap` bytes. Frames that come faster than they can leave the card are
 * thinned out. It then looks `back` frames back, or at the oldest if there are not that many. */
bool history_store(struct history *history, const struct history_job *job, struct error *error);

/* That output as it was in the frame on show, until the next history_store(). For a pass that did
 * not run then, it is what was on view. Fails with ERROR_NOT_FOUND if the output was not kept. */
struct image *history_recall(const struct history *history, struct history_output output,
                             struct error *error);

/* The clock of the frame on show, which is `live_time` for the live one. */
double history_time(const struct history *history, double live_time);

void history_unpin(struct history *history);

/* Drops the stored frames, and keeps the pinned one. */
void history_forget(struct history *history);

/* For a stream that nobody watches: parks every frame. See image_park(). */
bool history_park(struct history *history, struct error *error);

void history_release(struct history *history);
