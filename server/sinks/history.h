/* A stream's recent frames, and the one that is pinned, in the back end's memory. */
#pragma once

#include "gpu/image.h"

enum { HISTORY_MAX_DEPTH = 256 };

/* All zeros is an empty one. For the render thread. */
struct history {
    struct image *frames[HISTORY_MAX_DEPTH]; /* the newest first */
    int count;
    uint64_t newest_version; /* of the image that was stored last */
    struct image *pinned;
};

/* Queues storing a copy, unless this version is stored already, and drops the oldest frames beyond
 * `depth` and `memory_cap` bytes. */
bool history_store(struct history *history, struct image *live, int depth, size_t memory_cap,
                   struct error *error);

/* The frame `back` before the live one, or the oldest if there are not that many. */
struct image *history_recall(const struct history *history, struct image *live, int back);

void history_release(struct history *history);
