/* One connection to the publishing socket. All of this is for the socket's thread.
 *
 *     session_greet.c    the first message, which begins a run or asks one question
 *     session_read.c     the messages after it: parameters and updates
 *     session_memory.c   those that bring memory
 *     session_frames.c   those that bring frames
 *     session_samples.c  those that bring curves
 *     session_camera.c   the viewer's camera, both ways
 *     session_report.c   what the program is told */
#pragma once

#include "publish/composition.h"
#include "publish/feedback.h"
#include "publish/leases.h"
#include "publish/publish.h"
#include "publish/session_camera.h"

struct mapped_memory {
    struct blob *bytes; /* NULL if none was sent, or if it could not be mapped */
    bool is_on_gpu;
};

struct session {
    const struct publish_options *options;
    int socket, wake_fd;
    bool is_owner; /* of the server. Others may only publish, and with built-in passes only */
    bool is_full;  /* a message is waiting for room in the socket */
    bool has_asked_to_stop, is_welcome;
    int64_t opened_at;

    /* Once a publisher has said hello. */
    struct stream *stream;
    struct feedback *feedback;
    json_t *declared;   /* the parameters' names, by the publisher's index */
    json_t *sent_texts; /* by name: what it was last told of each text parameter, or null */
    bool has_new_values;
    char *sent_run; /* the last WIRE_SAVED_RUN */
    struct wire_state state, sent_state;
    int64_t next_busy_at;
    struct session_camera camera;

    struct mapped_memory memories[WIRE_MOST_MEMORIES];
    struct leases *leases;
    struct composition composition;
    struct frame *newest; /* that was composed */
    int64_t sequence;     /* of the message that made it */
    bool has_shown, obeys_pause, has_hidden_layers;
    bool is_leaving; /* it has sent its last flush */

    json_t *curve_names; /* by the publisher's index */
    bool has_lost_samples;
};

/* Both return false when the session is over. */
bool session_read(struct session *session);
bool session_report(struct session *session);

/* Tells the peer why the session ends, and returns false. */
bool session_refuse(struct session *session, const struct error *error);

/* Sends a line for the program's terminal, if the socket has room. */
void session_notify(struct session *session, enum wire_notice_kind kind, const char *format, ...)
    PRINTF_LIKE(3);

/* Tells it that a viewer's value from an earlier run is in force, unless that is `initial` anyway.
 */
void session_tell_inherited(struct session *session, const char *name, const json_t *initial);

/* Ends the run, and releases all but the socket. */
void session_release(struct session *session);

/* Answers a first message. */
bool session_greet(struct session *session, const struct wire_message *hello, struct error *error);

/* Sends the server's address, and the stream's name. Fails with errno set. */
bool session_welcome(struct session *session);

/* A message's body as JSON, which the caller owns. */
json_t *session_parse(const struct wire_message *message, struct error *error);

/* Each takes one type of message. */
bool session_take_memory(struct session *session, const struct wire_message *message,
                         struct error *error);
bool session_take_frame(struct session *session, const struct wire_message *message,
                        struct error *error);
bool session_take_curve(struct session *session, const struct wire_message *message,
                        struct error *error);
bool session_take_samples(struct session *session, const struct wire_message *message,
                          struct error *error);
void session_take_flush(struct session *session, bool is_last);

/* Sets a frame's `regions` and `is_on_gpu`. A region of device memory that could not be mapped
 * stays NULL. */
bool session_find_regions(const struct session *session, struct published_frame *published,
                          struct error *error);

/* Moves the last frame to host memory that outlasts a crash. An ended stream then
 * keeps none of the program's memory. Call it before session_release(). */
void session_keep_last_frame(struct session *session);
