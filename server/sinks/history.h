/* A stream's recent frames, and the one that is pinned. On a GPU only the newest few, the one on
 * show and the pinned one stay on the card. The others are parked in host memory. */
#pragma once

#include "gpu/image.h"

enum { HISTORY_MAX_DEPTH = 256 };

/* All zeros is an empty one. For the render thread. */
struct history {
    struct image *frames[HISTORY_MAX_DEPTH]; /* the newest first */
    int count;
    uint64_t newest_version; /* of the image that was stored last */
    int recalled;            /* how far back the frame on show is */
    struct image *pinned;
};

/* Queues storing a copy, unless this version is stored already, and drops the oldest frames beyond
 * `depth` and `memory_cap` bytes. Frames that come faster than they can leave the card are thinned
 * out. */
bool history_store(struct history *history, struct image *live, int depth, size_t memory_cap,
                   struct error *error);

/* The frame `back` before the live one, or the oldest if there are not that many. It is good until
 * the next history_store(). */
struct image *history_recall(struct history *history, struct image *live, int back);

void history_unpin(struct history *history);

/* Drops the stored frames, and keeps the pinned one. */
void history_forget(struct history *history);

/* For a stream that nobody watches: parks every frame. See image_park(). */
bool history_park(struct history *history, struct error *error);

void history_release(struct history *history);
