/* The frames of a stream, from the call that shows one until the server has let go of it.
 *
 *     WRITING ──► COPYING ──► READY ──► SENT ──► freed
 *        └── host memory ─────►│ ▲        │
 *                              ▼ │        └──► READY, if the server goes
 *                            STAGING
 *
 * A frame replaces one target: the picture, or a layer. The server keeps each target's newest
 * frame, so that is still here to be sent again after a restart. The caller never waits. If frames
 * come faster than they go, a new one takes the place of one that is waiting. A recorded stream
 * first lets them queue up, to RECORDING_BYTES. */
#pragma once

#include <sys/queue.h>

#include "gpu_event.h"
#include "plan.h"
#include "pool.h"
#include "steps.h"

enum {
    FRAMES_PER_TARGET = 4, /* of which the server gets all but one */
    RECORDING_BYTES = 256 << 20,
    /* The picture's, and room for layers that were removed, but still have frames under way. */
    MOST_TARGETS = 1 + 2 * WIRE_MOST_LAYERS,
};

enum frame_state {
    FRAME_WRITING, /* the caller has it */
    FRAME_COPYING, /* a copy is queued on the caller's CUDA stream */
    FRAME_READY,
    FRAME_STAGING, /* the watcher is moving it to the host, for a server that lacks this GPU */
    FRAME_SENT,
};

struct queued_frame {
    enum frame_state state;
    struct target *target;
    struct wire_frame wire;
    struct region regions[WIRE_REGIONS];
    size_t cost;        /* in bytes, against RECORDING_BYTES */
    int64_t created_at; /* by microseconds_now() */
    TAILQ_ENTRY(queued_frame) in_queue;

    /* If a GPU copies into it. */
    void *context;
    struct frame_copy *last_copy; /* NULL once that has ended */
    bool is_spoiled;              /* filling it failed, so it only waits to be freed */
};

/* One call's copies into a frame. A frame that is overwritten has several under way. */
struct frame_copy {
    STAILQ_ENTRY(frame_copy) in_queue;
    struct queued_frame *frame;
    struct gpu_event *written;
    uint64_t sequence;
};

TAILQ_HEAD(frame_list, queued_frame);

struct target {
    char name[sizeof((struct wire_frame *)NULL)->layer];
    bool is_present; /* a layer that has been shown, and not removed since */
    struct last_step last_step;
    struct pool pools[WIRE_REGIONS], staging_pool;
    struct queued_frame *newest;
    int frame_count, sent_count;
    uint64_t sent_sequence; /* of the newest frame that this server has been sent */
};

struct frames {
    struct target targets[MOST_TARGETS]; /* the picture's is first */
    struct frame_list unsent, sent;      /* oldest first */
    STAILQ_HEAD(, frame_copy) copies;    /* that have not been seen to end; oldest first */
    size_t cost, sent_cost;
    uint64_t count; /* that have been shown */
    double last_time;
};

/* Which of the indices of memories the server knows. */
struct sent_memories {
    struct memory *mapped[WIRE_MOST_MEMORIES];
    bool is_withdrawn[WIRE_MOST_MEMORIES]; /* and the server has yet to be told */
    int withdrawn_count;
    bool is_host_only; /* it could not map device memory */
};

/* frames_show.c */

/* Takes both locks. */
int frames_show(farglass_stream *stream, const struct planned_frame *planned);

/* frames.c. These need the lock. */

void frames_init(struct frames *frames);

/* The target of that layer, or for "" of the picture. NULL if there is none. */
struct target *frames_find_target(struct frames *frames, const char *layer);

/* The same, but makes one for a new layer. It fails past the limit. */
struct target *frames_add_target(struct frames *frames, const char *layer);

/* Frees a frame that is in no list. */
void frames_free(farglass_stream *stream, struct queued_frame *frame);

/* Frees one that is in `unsent`. */
void frames_skip(farglass_stream *stream, struct queued_frame *frame);

/* For one that is in `unsent`, and has no copy under way. It may be freed. */
void frames_mark_ready(farglass_stream *stream, struct queued_frame *frame);

/* Frees them all, once no copy is running. */
void frames_clear(farglass_stream *stream);

void frames_close_descriptors(const struct frames *frames);

/* frames_send.c. These need the lock. */

void frames_flush(farglass_stream *stream);
void frames_hear_release(farglass_stream *stream, const struct wire_release *release);
void frames_forget_server(farglass_stream *stream);

/* A frame that must go through host memory before it can be sent, or NULL. */
struct queued_frame *frames_to_stage(farglass_stream *stream);

/* Has the server unmap it. */
void frames_withdraw_memory(farglass_stream *stream, const struct memory *memory);
