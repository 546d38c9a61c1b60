/* The inside of a stream, and what the engine's threads do with one.
 *
 *     any thread   stream.c         sets parameters, queues requests, listens
 *     a loader     stream_load.c    opens a chain, and leaves it in `loaded`
 *     render       stream_turn.c    adopts that chain, renders, answers requests */
#pragma once

#include <pthread.h>

#include "stream/engine.h"
#include "stream/request.h"

/* What an engine's streams share. */
struct host {
    struct engine_options options;
    struct gpu *gpu;
    struct waker renderer, loaders;
    struct request_tools tools;
};

/* The outcome of a load. */
struct loaded {
    struct chain *chain; /* NULL on failure */
    struct error error;
    json_t *excerpt;
};

/* What the render thread is doing between stream_begin_turn() and stream_end_turn(). */
struct turn {
    struct requests requests;
    struct frame_options options;
    bool is_able, renders, displays, delivers, reports;
    bool ok;
    struct error error;
};

struct stream {
    /* Constant. */
    char name[NAME_SIZE];
    struct host *host;
    struct delivery *delivery;
    struct unit *given; /* a publisher's or POST's source, or NULL */
    bool is_lazy;       /* not even a first frame is rendered until someone asks */

    pthread_mutex_t lock; /* guards this block, and changes to frame.chain */
    struct controls controls;
    struct stream_listener *listeners;
    struct requests requests;
    int request_count;
    bool is_dirty;       /* the last frame may not match the controls */
    json_t *entries;     /* the recipe's; replaced, never changed */
    json_t *assignments; /* first values, until a chain has taken them */
    json_t *stamps;      /* of the files that the last load tried; replaced, never changed */
    int64_t next_poll_at;
    bool wants_load, is_loading;
    struct loaded *loaded;
    struct error load_error, run_error; /* ERROR_NONE when all is well */
    json_t *excerpt;
    struct shape data_shape; /* of the last frame; zeros before the first */
    json_t *report;          /* the frame's part of `stats` */

    /* For the render thread. */
    struct frame frame;
    struct turn turn;
    int64_t next_frame_at, next_report_at;
    bool has_rendered, is_report_owed;
    bool may_take_one; /* a paused stream was stepped, and its source has yet to bring a frame */
    uint32_t failed_revision;
};

/* Takes `given`, which may be NULL, over. */
struct stream *stream_create(struct host *host, const struct stream_plan *plan, struct pass *given);

/* On the render thread, once no other thread has work on it. */
void stream_destroy(struct stream *stream);

void stream_queue(struct stream *stream, struct request *request);

/* With the lock held. */
void stream_remember(struct stream *stream);
void stream_announce_list(struct stream *stream);
void stream_announce_stats(struct stream *stream);
void stream_announce_error(struct stream *stream, const struct error *error);

/* On a loader. stream_load() does nothing, and returns false, unless a load is wanted. */
bool stream_load(struct stream *stream);

/* On a loader: wants a load if a file has changed. Returns when to call again. */
int64_t stream_poll_files(struct stream *stream);

/* On the render thread: takes the outcome of a load, if there is one. */
void stream_adopt(struct stream *stream);

/* On the render thread. When stream_due() has come: begin, which queues the passes and returns
 * their new output or NULL; continue, which queues the display and the encoders; gpu_wait(); end.
 */
int64_t stream_due(struct stream *stream);
struct image *stream_begin_turn(struct stream *stream, int64_t now);
void stream_continue_turn(struct stream *stream);
void stream_end_turn(struct stream *stream, const struct error *wait_error);

/* Fails every request that is queued. */
void stream_refuse_requests(struct stream *stream, const struct error *error);
