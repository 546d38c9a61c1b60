/* The inside of a stream, in parts by the thread that owns them.
 *
 *     any thread   stream.c, stream_messages.c, run.c   `shared`: parameters, requests, listeners
 *     a loader     stream_load.c                        `loading`: opens a chain, and leaves it
 *     render       stream_adopt.c, stream_turn.c        `rendering`: takes the chain, and renders
 *                  stream_history.c                     and stores frames between its turns
 *
 * The lock guards `shared` and `loading`. It is taken after the engine's, and before a pass's. */
#pragma once

#include <pthread.h>

#include "sinks/intake.h"
#include "stream/controls.h"
#include "stream/renderer.h"
#include "stream/request.h"
#include "stream/run.h"
#include "stream/run_driving.h"
#include "stream/stream_data.h"

/* What an engine's streams share. */
struct engine_common {
    struct engine_options options;
    struct gpu *gpu;
    struct waker renderer, loaders;
    atomic_uint runs_ended;
};

/* The present or the last run, of a stream that a program feeds. */
struct run {
    struct run_listener listener; /* zeros once it has ended */
    bool is_resumed;              /* it began on an earlier server */
    bool obeys_pause;
    bool has_sent, has_shown; /* a frame: to the source, and through the chain */
    struct pointer_space space;
    struct expected_picture expected;
    json_t *presses;     /* of each event, by name */
    json_t *first_set;   /* the first value that the program set for each name */
    json_t *defaults;    /* that this run or an earlier one declared, by name */
    int64_t ended_at;    /* by clock_wall(); 0 while it runs */
    unsigned end_number; /* of common->runs_ended */
};

/* What the render thread has to tell. */
struct status {
    struct error load_error, run_error; /* ERROR_NONE when all is well */
    json_t *excerpt;                    /* of the code that failed to load */
    json_t *notices;
    bool is_busy;            /* a turn has been waiting for a while */
    struct shape data_shape; /* of the last frame; zeros before the first */
    uint32_t revision;       /* of the last frame */
    json_t *report;          /* the frame's part of `stats` */
};

struct shared {
    struct controls controls;
    json_t *assignments;                      /* first values, until a chain has taken them */
    const void *pointer_holder, *keys_holder; /* the viewers that set them last */
    bool is_dirty;                            /* the last frame may not match the controls */
    bool wants_frame;                         /* watched or not */
    bool is_removed;

    struct stream_listener *listeners;
    struct requests requests;
    int request_count;

    struct run run;
    struct status status;
    struct curves_state curves;
    struct recording_status recording;
    struct journal_page *page;
    bool is_recalled; /* from that page, and no run has begun since */
    struct kept kept; /* the last frame of a run, or the last file that was posted */
};

/* The outcome of a load. */
struct loaded {
    struct chain *chain; /* NULL on failure */
    struct error error;
    json_t *excerpt;
};

struct loading {
    json_t *entries; /* the recipe's; replaced, never changed */
    json_t *stamps;  /* of the files that the last load tried; replaced, never changed */
    /* The one in use. It is replaced only while `is_loading`, and never while `is_polling`. */
    const struct chain *chain;
    int64_t next_poll_at;
    bool is_wanted, is_loading, is_polling;
    bool awaits_writer; /* the last load found a file unfinished, so each poll tries again */
    int retries;        /* in a row, of loads that found a file being saved */
    struct loaded *loaded;
};

/* What the render thread is doing between stream_begin_turn() and stream_end_turn(). */
struct turn {
    struct requests requests;
    struct render_options options;
    int64_t began_at;
    bool renders, displays, delivers, has_events;
    bool is_waiting; /* for a pass's worker, so the turn spans several of the engine's rounds */
    bool ok;
    struct error error;
};

struct rendering {
    struct renderer renderer;
    struct turn turn;
    int64_t rendered_at, next_frame_at, next_report_at;
    bool has_rendered, is_report_owed;
    bool has_untold_frames; /* history has, since viewers were last told of it */
    bool is_parked, is_trimmed;
    int steps_owed; /* of a paused stream, whose source has yet to bring those frames */
    uint32_t failed_revision;
    json_t *first_values;  /* its assignments, until a frame has shown which of them apply */
    json_t *first_notices; /* about those */
};

struct stream {
    atomic_int references;
    atomic_bool is_closed; /* only this struct is left of it */

    /* Constant. */
    char name[STREAM_NAME_SIZE], label[STREAM_NAME_SIZE];
    enum feed feed;
    struct engine_common *common;
    struct delivery *delivery;
    struct curves *curves;
    struct intake *intake;
    struct instance *given; /* a program's or POST's source, or NULL */
    bool is_lazy;           /* not even a first frame is rendered until someone asks */

    pthread_mutex_t lock;
    struct shared shared;
    struct loading loading;
    struct rendering rendering;
};

/* stream.c */

/* Takes `given`, which may be NULL, over. The plan's name is the label. */
struct stream *stream_create(struct engine_common *common, const char *name,
                             const struct stream_plan *plan, enum feed feed, struct pass *given);

/* On the render thread: fails every request that is queued, and those that come later. */
void stream_refuse_requests(struct stream *stream, const struct error *reason);

/* On the render thread, once no other thread has work on it: frees all but the struct. */
void stream_close(struct stream *stream);

void stream_queue(struct stream *stream, struct request *request);

/* With the lock held. */
bool stream_update(struct stream *stream, struct update update, const void *origin,
                   struct error *error);
bool stream_relist(struct stream *stream, struct error *error);

/* stream_journal.c, with the lock held. */

void stream_remember(struct stream *stream);

/* After a restart, the stream goes on from where it was. */
void stream_recall(struct stream *stream);

/* The values that were set, and the reverse. */
json_t *stream_write_set_values(const struct stream *stream);
void stream_read_set_values(struct stream *stream, const json_t *state);

/* Takes `kept` over, in place of the last. */
void stream_keep(struct stream *stream, struct kept *kept);

/* stream_messages.c, with the lock held. */

void stream_announce_list(struct stream *stream);
void stream_announce_stats(struct stream *stream);
void stream_announce_error(struct stream *stream, const struct error *error);
void stream_announce_removal(struct stream *stream);

/* Takes `values` over. NULL says nothing. */
void stream_announce_values(struct stream *stream, json_t *values, const void *origin);

/* Passes a line on to the program's terminal, if there is a program. */
void stream_tell_program(struct stream *stream, const char *text);

/* run.c, with the lock held. */

/* Begins a run on a stream that is new, or whose program has ended. */
void run_start(struct stream *stream, const struct run_plan *plan);

/* Tells the program of an update, as controls_set() answered it. */
void run_note_update(struct stream *stream, json_t *values);

/* stream_load.c, on a loader. */

/* Does nothing, and returns false, unless a load is wanted. */
bool stream_load(struct stream *stream);

/* Wants a load if a file has changed. Returns when to call again. */
int64_t stream_poll_files(struct stream *stream);

/* stream_adopt.c, on the render thread. */

/* Takes the outcome of a load, if there is one. */
void stream_adopt(struct stream *stream);

/* With the lock held: tells viewers how the last frame changed the parameters and the notices. */
void stream_share_params(struct stream *stream);
void stream_share_notices(struct stream *stream);

/* stream_history.c, on the render thread. */

/* Stores the frames that have arrived, whether or not the stream is due. */
void stream_collect_frames(struct stream *stream);

/* For a stream that is not due: tells viewers of those. Returns when to call again. */
int64_t stream_tell_history(struct stream *stream, int64_t now);

/* With the lock held: brings history.back, history.step and the clock's values up to date. */
void stream_follow_position(struct stream *stream, bool tells_step);

/* stream_schedule.c, on the render thread. */

/* By clock_now(). */
int64_t stream_due(struct stream *stream);

/* Takes the requests that this turn answers, and the settings if it renders. */
void stream_plan_turn(struct stream *stream, int64_t now);

/* For a stream that is not due: frees what it can, if its program has ended and nobody watches. */
void stream_free_idle(struct stream *stream);

/* stream_turn.c, on the render thread. When stream_due() has come: begin, which queues the passes;
 * continue, which queues the display and the encoders; gpu_wait(); end. */

/* False while a pass waits for its data: begin again in the next round. `output` is what the passes
 * made, or NULL. */
bool stream_begin_turn(struct stream *stream, int64_t now, struct image **output);
void stream_continue_turn(struct stream *stream);
void stream_end_turn(struct stream *stream, const struct error *wait_error);

/* stream_wait.c, on the render thread: call it whenever a turn could not begin. It may give the
 * turn up for a newer one. Returns when to try again, unless the pass's waker comes first. */
int64_t stream_review_wait(struct stream *stream, int64_t now);
