/* A stream's inside. Its caller copies frames into slots; one thread (link.c) talks to the server,
 * and another (watcher.c) waits for the GPU, so that the caller waits for neither. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "../publish_socket.h"
#include "copy.h"
#include "memory.h"
#include "report.h"

enum { MOST_EVENTS = 4096, MOST_QUEUED_SETS = 256, NAME_LENGTH = 64 };

#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"

enum slot_state {
    SLOT_FREE,
    SLOT_WRITING, /* the caller has it */
    SLOT_COPYING, /* a copy is queued on the caller's CUDA stream */
    SLOT_READY,
    SLOT_STAGING, /* the watcher is moving it to the host, for a server that lacks this GPU */
    SLOT_LENT,
};

struct slot {
    enum slot_state state;
    struct wire_frame frame;
    size_t bytes;
    int64_t claimed_at; /* when it last stopped being free, by microseconds_now() */
    struct memory *on_gpu, *on_host;
    bool is_on_gpu;                 /* which of the two holds the frame */
    const struct memory *announced; /* which of them the server has mapped */
};

struct farglass_parameter {
    char name[NAME_LENGTH + 1];
    char *description; /* JSON */
    bool is_button;
    uint32_t request;    /* its DECLARE's number on this connection; 0 until that is sent */
    double presses_seen; /* on this connection */
    _Atomic double value;
    atomic_int presses;
};

/* All that is forgotten when the server goes. */
struct connection {
    int socket; /* -1 if there is none */
    bool is_welcome, is_full, has_explained_staging;
    struct wire_welcome welcome;
    struct wire_state state;
    uint32_t requests;
};

struct address {
    struct address *older;
    char url[];
};

struct farglass_stream {
    /* Constant once it is open. */
    char path[PATH_MAX];
    char *then; /* JSON */
    bool is_quiet, is_inert, is_forked;
    int wake_fd;
    pthread_t link;
    struct farglass_stream *next;

    pthread_mutex_t show_lock; /* one frame at a time. Taken before `lock` */
    pthread_mutex_t lock;      /* guards all that follows */
    pthread_cond_t changed, work;
    pthread_t watcher;
    bool has_link, has_watcher, is_open, is_ending, is_stopping;

    char name[NAME_LENGTH + 1];
    struct connection connection;
    int connect_errno;
    struct address *address;
    char *refusal, *memento;

    struct slot slots[WIRE_SLOTS];
    struct memory *retired;
    farglass_progress progress;

    farglass_parameter params[WIRE_MOST_PARAMS];
    int param_count;
    char *sets[MOST_QUEUED_SETS];
    int set_count;
    farglass_event events[MOST_EVENTS];
    uint64_t events_added, events_taken;
    uint32_t steps;
    bool obeys_pause;
};

/* A stream that is NULL, of another rank, or a forked child's copy, does nothing. */
static inline bool stream_is_live(const farglass_stream *stream)
{
    return stream && !stream->is_inert && !stream->is_forked;
}

/* stream.c */

/* With every signal blocked, since those are the program's. */
bool thread_start(pthread_t *thread, void *(*run)(void *), farglass_stream *stream);

int64_t microseconds_now(void);
struct timespec deadline_in(int milliseconds);

/* Waits for `changed`, with the lock held. False once the deadline has passed. */
bool stream_await(farglass_stream *stream, const struct timespec *deadline);

/* Has every open stream deliver its last frame at exit, before the handlers registered so far. */
void streams_flush_at_exit(void);

/* launch.c */

/* Starts a server on `path` unless one is there. Of many who call at once, one does. */
int server_ensure(const char *path);

/* link.c. All but the first need the lock. */

void *link_run(void *stream);

/* Sends what is waiting, as far as the socket has room. */
void link_flush(farglass_stream *stream);
bool link_send(farglass_stream *stream, enum wire_type type, uint32_t argument, const void *body,
               size_t size, int fd);

/* slots.c. All but the first need the lock. */

struct shipment {
    struct wire_frame frame;
    struct copy_plan plans[2];
    int plan_count;
    int device; /* -1 for host memory */
    void *cuda_stream;
};

int slots_ship(farglass_stream *stream, const struct shipment *shipment);
void slots_mark_ready(farglass_stream *stream, struct slot *slot);
void slots_flush(farglass_stream *stream);
void slots_hear(farglass_stream *stream);
void slots_recall(farglass_stream *stream);

/* The slot of the last frame shown, or NULL. */
struct slot *slots_newest(farglass_stream *stream);

/* A frame that must go through host memory before it can be lent, or NULL. */
struct slot *slots_to_stage(farglass_stream *stream);

/* Puts `memory`, which may be NULL, in one of a slot's two places, and disposes of what was there.
 */
void slot_replace(farglass_stream *stream, struct slot *slot, struct memory **place,
                  struct memory *memory);

/* watcher.c */

void *watcher_run(void *stream);

/* controls.c. These need the lock. */

void controls_flush(farglass_stream *stream);
void controls_hear(farglass_stream *stream, const struct wire_state *state);
void controls_add_events(farglass_stream *stream, const struct wire_event *events, size_t count);
void controls_forget_server(farglass_stream *stream);
