/* A stream's inside. Its caller copies frames into slots; one thread (link.c) talks to the server,
 * and another (watcher.c) waits for the GPU, so that the caller waits for neither. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "../publish_socket.h"
#include "copy.h"
#include "memory.h"
#include "report.h"

enum {
    MOST_EVENTS = 4096,
    MOST_QUEUED_SETS = 256,
    MOST_NOTICES = 32,
    PARAM_NAME_LENGTH = 64,
    /* A server that says nothing for this long is not waited for. It leaves a caller that is
     * promised 3 s some time to spare. */
    SILENCE_LIMIT_MS = 2500,
};

#define MILLISECOND INT64_C(1000)

enum slot_state {
    SLOT_FREE,
    SLOT_WRITING, /* the caller has it */
    SLOT_COPYING, /* a copy is queued on the caller's CUDA stream */
    SLOT_READY,
    SLOT_STAGING, /* the watcher is moving it to the host, for a server that lacks this GPU */
    SLOT_SENT,
};

struct slot {
    enum slot_state state;
    struct wire_frame frame;
    int64_t claimed_at;             /* when it last stopped being free, by microseconds_now() */
    struct memory *by_gpu, *by_cpu; /* named after what copies into them */
    struct memory *filled;          /* which of the two holds the frame */
    const struct memory *announced; /* which of them the server has mapped */
};

struct farglass_parameter {
    char name[PARAM_NAME_LENGTH + 1];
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
    bool is_welcome, is_full;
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

    char name[WIRE_NAME_BYTES + 1];
    struct connection connection;
    int connect_errno;
    int64_t silent_since; /* when the server was first asked something since it last spoke, or 0 */
    struct address *address;
    char *refusal;
    char *saved_run; /* JSON from the server, with which the next one resumes this run */
    char *notices[MOST_NOTICES]; /* those that have been printed */
    int notice_count;

    struct slot slots[WIRE_SLOTS];
    struct memory *retired;
    farglass_progress progress;

    farglass_parameter params[WIRE_MOST_PARAMS];
    int param_count;
    char *sets[MOST_QUEUED_SETS];
    int set_count;

    struct wire_event events[MOST_EVENTS];
    uint64_t events_added, events_taken;
    bool is_paused, obeys_pause;
    int64_t pause_expires_at; /* while a paused stream has no server; otherwise 0 */
    uint32_t steps;           /* asked for, and not yet taken */
};

/* A stream that is NULL, of another rank, or a forked child's copy, does nothing. */
static inline bool stream_is_live(const farglass_stream *stream)
{
    return stream && !stream->is_inert && !stream->is_forked;
}

/* stream.c */

/* With every signal blocked, since those are the program's. */
bool thread_start(pthread_t *thread, void *(*run)(void *), farglass_stream *stream);

/* Monotonic. Deadlines are on this clock. */
int64_t microseconds_now(void);

/* Waits for `changed`, with the lock held. False once the deadline has passed. */
bool stream_await(farglass_stream *stream, int64_t deadline);

/* The same, but also false once the server has been silent for SILENCE_LIMIT_MS. */
bool stream_await_server(farglass_stream *stream, int64_t deadline);

/* The server has said something. Needs the lock. */
void stream_note_answer(farglass_stream *stream);

/* Prints `text` after the stream's name, unless it has been printed before. Needs the lock. */
void stream_say_once(farglass_stream *stream, const char *text);

/* process.c */

/* Between these two, a stream delivers its last frame at exit, and is switched off in a fork. */
void process_add_stream(farglass_stream *stream);
void process_remove_stream(farglass_stream *stream);

/* Has that delivery come before the exit handlers that have been registered so far. */
void process_deliver_first(void);

/* Waits until the server has the last frame: as long as the program's own GPU work takes, and then
 * up to SILENCE_LIMIT_MS. If `is_last`, no frame may be shown after it. */
bool stream_deliver(farglass_stream *stream, bool is_last);

/* address.c */

/* Takes the page's address from the welcome, and prints it if it is new. Needs the lock. */
void address_update(farglass_stream *stream);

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

/* A frame, and how to copy its arrays into a slot. */
struct planned_frame {
    struct wire_frame frame;
    struct copy_plan plans[2];
    int plan_count;
    int device; /* -1 for host memory */
    void *cuda_stream;
};

int slots_show(farglass_stream *stream, const struct planned_frame *planned);
void slots_mark_ready(farglass_stream *stream, struct slot *slot);
void slots_flush(farglass_stream *stream);
void slots_hear(farglass_stream *stream);
void slots_forget_server(farglass_stream *stream);

/* The slot of the last frame shown, or NULL. */
struct slot *slots_newest(farglass_stream *stream);

/* A frame that must go through host memory before it can be sent, or NULL. */
struct slot *slots_to_stage(farglass_stream *stream);

/* Puts `memory`, which may be NULL, in one of a slot's two places, and disposes of what was there.
 */
void slot_replace(farglass_stream *stream, struct slot *slot, struct memory **place,
                  struct memory *memory);

/* watcher.c */

void *watcher_run(void *stream);

/* params.c. These need the lock. */

void params_flush(farglass_stream *stream);
void params_hear(farglass_stream *stream, const struct wire_state *state);
void params_forget_server(farglass_stream *stream);

/* input.c. These need the lock. */

void input_hear(farglass_stream *stream, const struct wire_state *state);
void input_add_events(farglass_stream *stream, const struct wire_event *events, size_t count);
void input_forget_server(farglass_stream *stream);
