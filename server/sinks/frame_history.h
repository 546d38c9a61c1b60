/* The frames that a stream's source has brought, in host memory. The newest are all kept. Older
 * ones are thinned out evenly, so that they span the whole run. It belongs to one thread. */
#pragma once

#include "sinks/arrival.h"
#include "sinks/image_history.h"

enum { HISTORY_MAX_FRAMES = 1024 };

/* All zeros is an empty one. */
struct frame_history {
    struct history_entry {
        struct arrival *arrival;
        struct clock_reading clock;
        size_t bytes; /* but for what it shares with the entry before it */
    } * entries;      /* the oldest first */
    int count;
    size_t bytes;
    struct arrival *held; /* the one on show, which is never dropped; NULL for the live one */
    bool lacks_memory;    /* this run has lost frames to the memory cap */
};

struct history_limits {
    int depth; /* this many of the newest come first */
    size_t memory_cap;
    bool keeps_older; /* than those */
};

/* Takes over the caller's reference. Call frame_history_trim() next. */
void frame_history_add(struct frame_history *history, struct arrival *arrival,
                       struct clock_reading clock);

/* Drops frames until the limits hold. Those of earlier runs are kept only within `depth`. */
void frame_history_trim(struct frame_history *history, struct history_limits limits);

/* The caller then owns it. NULL if there is none. None may be held. */
struct arrival *frame_history_take_oldest(struct frame_history *history);

/* -1 stands for the live frame. */
void frame_history_hold(struct frame_history *history, int64_t index);
int64_t frame_history_held(const struct frame_history *history);

void frame_history_clear(struct frame_history *history);
