/* A stream's inside. Its caller queues frames (frames.h) and samples (samples.h). One thread
 * (link.c) talks to the server, and another (watcher.c) waits for the GPU, so that the caller waits
 * for neither. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "../publish_socket.h"
#include "driving.h"
#include "frames.h"
#include "report.h"
#include "samples.h"

enum {
    MOST_EVENTS = 4096,
    MOST_QUEUED_SETS = 256,
    MOST_NOTICES = 32,
    PARAM_NAME_LENGTH = 64,
    /* A server that says nothing for this long is not waited for. It leaves a caller that is
     * promised 3 s some time to spare. */
    SILENCE_LIMIT_MS = 2500,
    RESTART_LIMIT_MS = 10000, /* time for a server to restart, or for its user to start another */
};

#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"
#define MILLISECOND INT64_C(1000)

struct farglass_parameter {
    farglass_stream *stream;
    char name[PARAM_NAME_LENGTH + 1];
    char *text;        /* the value of a text field, or NULL */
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
    uint64_t messages;   /* sent since the hello */
    uint64_t last_flush; /* that message's number; 0 if data has been sent since */
    struct sent_memories memories;
    struct sent_samples samples;
};

struct address {
    struct address *older;
    char url[];
};

struct farglass_stream {
    /* Constant once it is open. */
    char path[PATH_MAX];
    char *options; /* members of the hello's JSON */
    bool is_quiet, is_inert, is_forked, captures;
    bool replaces_server; /* it records, and may start a server */
    int wake_fd;
    pthread_t link;
    struct farglass_stream *next;

    pthread_mutex_t show_lock; /* one frame at a time. Taken before `lock` */
    pthread_mutex_t lock;      /* guards all that follows */
    pthread_cond_t changed, work;
    pthread_t watcher;
    bool has_link, has_watcher, is_open, is_ending, has_ended, is_stopping;
    bool is_watcher_asleep; /* until it is signalled */
    bool wants_flush;       /* a WIRE_FLUSH is to follow all that is queued */
    int64_t progress_at;    /* when a frame or samples last went out, or a frame was recorded */
    bool is_recorded;
    uint64_t frames_recorded; /* as far as a server has said */

    char name[WIRE_NAME_BYTES + 1];
    struct connection connection;
    int connect_errno;
    int64_t silent_since; /* when the server was first asked something since it last spoke, or 0 */
    int64_t hung_up_at;   /* when a server that had welcomed it last went, or 0 */
    uint64_t samples_at_hang_up; /* their count then */
    int64_t replace_at;          /* when to start another, if none has come; or 0 */
    struct address *address;
    char *refusal;
    char *saved_run; /* JSON from the server, with which the next one resumes this run */
    char *notices[MOST_NOTICES]; /* those that have been printed */
    int notice_count;

    struct frames frames;
    struct samples samples;
    struct gpu_event *spare_events;
    struct memory *retired; /* for the watcher to free */
    uint64_t sequence;      /* of the last frame, or of the last samples that were on a GPU */
    int64_t step;
    bool has_data; /* a frame or a sample has been given */
    /* Of the last picture. */
    int picture_rank;
    int64_t picture_sizes[WIRE_AXES];

    farglass_parameter params[WIRE_MOST_PARAMS];
    int param_count;
    char *sets[MOST_QUEUED_SETS];
    int set_count;

    struct driving driving;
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
struct timespec time_at(int64_t microseconds);

/* Waits for `changed`, with the lock held. False once the deadline has passed. */
bool stream_await(farglass_stream *stream, int64_t deadline);

/* The same, but also false once the server has been silent for SILENCE_LIMIT_MS. */
bool stream_await_server(farglass_stream *stream, int64_t deadline);

/* The server has said something. Needs the lock. */
void stream_note_heard(farglass_stream *stream);

/* Prints `text` after the stream's name, unless it has been printed before. Needs the lock. */
void stream_say_once(farglass_stream *stream, const char *text);

/* Tells it on standard error, once. For a caller that does not hold the lock. */
void stream_advise(farglass_stream *stream, const char *text);

/* process.c */

/* Under torchrun, Slurm or MPI; otherwise -1. */
int process_rank(void);

/* Between these two, a stream delivers its last frame at exit, and is switched off in a fork. */
void process_add_stream(farglass_stream *stream);
void process_remove_stream(farglass_stream *stream);

/* Has that delivery come before the exit handlers that have been registered so far. */
void process_deliver_first(void);

/* Waits until the server has the last frame and all samples: as long as the program's own GPU work
 * takes, and then until nothing has gone out for SILENCE_LIMIT_MS. If `is_last`, no frame may be
 * shown after it. */
bool stream_deliver(farglass_stream *stream, bool is_last);

/* address.c */

/* Takes the page's address from the welcome, and prints it if it is new. Needs the lock. */
void address_update(farglass_stream *stream);

/* hello.c */

/* Fills `options`. */
int hello_describe(farglass_stream *stream, const farglass_options *options);

/* Needs the lock. */
void hello_send(farglass_stream *stream);

/* launch.c */

/* Starts a server on `path` unless one is there. Of many who call at once, one does. */
int server_ensure(const char *path);

/* A server ends with the Slurm job step that started it, and other steps may still need one. This
 * starts another if the task that started the last one has ended. */
void server_replace_after_step(const char *path);

/* link.c. All but the first need the lock. */

void *link_run(void *stream);

/* Sends what is waiting, as far as the socket has room. */
void link_flush(farglass_stream *stream);

/* Starts a server, if the last has gone and the recording still lacks something. It lets go of the
 * lock meanwhile. Returns whether there is a new server to wait for. */
bool link_replace_server(farglass_stream *stream);

bool link_has_sent_all(const farglass_stream *stream);

/* For a frame or samples, which a flush must then follow. */
bool link_send_data(farglass_stream *stream, enum wire_type type, const void *body, size_t size);
bool link_send(farglass_stream *stream, enum wire_type type, uint32_t argument, const void *body,
               size_t size, int fd);

/* watcher.c */

/* Call it before queueing a copy on `cuda_stream`, with its context current and `show_lock` held.
 */
int watcher_prepare(farglass_stream *stream, void *cuda_stream);

/* params.c. These need the lock. */

void params_flush(farglass_stream *stream);
void params_hear(farglass_stream *stream, const struct wire_state *state);
void params_hear_text(farglass_stream *stream, uint32_t index, const char *text);
void params_forget_server(farglass_stream *stream);

/* input.c. These need the lock. */

void input_hear(farglass_stream *stream, const struct wire_state *state);
void input_add_events(farglass_stream *stream, const struct wire_event *events, size_t count);
void input_forget_server(farglass_stream *stream);
