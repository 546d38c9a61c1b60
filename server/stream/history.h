/* A stream's stored frames, and which of them is on show. For the render thread.
 *
 * What is stored depends on the chain. Where it can, history keeps the source's frames, and runs
 * the passes on an old one as on a new one. Where the passes make their pictures from a clock or
 * from several sources, it keeps their images. A recording has stored frames of its own. */
#pragma once

#include "graph/chain.h"
#include "sinks/frame_history.h"
#include "sinks/intake.h"
#include "stream/seek.h"

enum history_kind { HISTORY_OF_IMAGES, HISTORY_OF_FRAMES, HISTORY_OF_SOURCE };

/* How frames reach a stream. */
enum feed { FEED_FILES, FEED_POSTS, FEED_PROGRAM };

struct history {
    /* Constant. */
    struct intake *intake;
    enum feed feed;
    size_t image_memory_cap; /* the intake has that of frames */

    /* Its stream keeps these up to date. */
    int depth;
    struct clock_reading clock;
    bool counts_from_shown; /* the picture is paused, so the present need not be the newest frame */

    enum history_kind kind;
    struct image_history images;
    struct frame_history frames;
    int64_t held_in_source; /* an index plus one, or 0 */
    struct seek seek;       /* that has yet to be made */
    struct frame *offered;  /* the last one that this thread gave to the intake */
    int64_t collected;      /* how many the intake had been offered at the last history_collect() */
    int64_t next_step;      /* for frames that have none of their own */
};

/* Takes the frames that have arrived. Returns whether history_report() may have changed. `chain`
 * may be NULL. */
bool history_collect(struct history *history, const struct chain *chain);

/* Notes what a viewer has asked for. The next frame answers it. */
void history_ask(struct history *history, struct seek seek);

/* A frame goes through these three in order. The first comes before chain_read_source(), and gives
 * the job's `stored_index`. The second comes before chain_prepare(): it stores the source's frame,
 * and puts the held one in its place; or it returns false until that has left its program's memory,
 * and the waker has been called. The third comes after chain_run(), and stores the images. */
int64_t history_choose_in_source(struct history *history, const struct chain *chain);
bool history_choose_frame(struct history *history, struct chain *chain);
bool history_store_images(struct history *history, const struct chain *chain, struct wire viewed,
                          struct error *error);

/* That output of the frame on show. See image_history_recall(). */
struct image *history_recall(const struct history *history, const struct chain *chain,
                             struct wire output, struct error *error);

/* Whether the passes work on an old frame. The clock then stands still. */
bool history_holds_frame(const struct history *history);

/* The frame on show. */
struct position {
    bool is_held;
    int64_t back;
    struct frame_stamp stamp;
    struct clock_reading clock;
    /* An edit of one of the chain's first so many parameters cannot change a stored frame. */
    int fixed_params;
};

struct position history_position(struct history *history, const struct chain *chain);

/* Whether its frames make up a run, with steps that are worth showing. */
bool history_has_timeline(const struct history *history, const struct chain *chain);

/* The "history" of a `stats` message, but for "pinned". */
json_t *history_report(struct history *history, const struct chain *chain);

/* Drops the stored frames. */
void history_clear(struct history *history);

/* For history's own files. */
struct stored_list history_list(struct history *history, const struct chain *chain);
