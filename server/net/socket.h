/* One WebSocket: socket.c sends, and socket_receive.c handles what comes. */
#pragma once

#include "net/connection.h"
#include "proto/held_input.h"

struct socket {
    struct connection *connection;
    struct stream *stream; /* a reference */
    enum role role;
    struct viewer *viewer; /* NULL until the handshake is over */
    struct socket_group *group;
    LIST_ENTRY(socket) link;

    char *incoming;
    size_t incoming_size;
    double allowance; /* how many more messages it may send just now */
    int64_t allowance_at;
    bool is_hidden;
    struct held_input held;             /* of a program that captures input */
    enum lws_close_status close_status; /* 0 unless it is closing */

    STAILQ_HEAD(, text) texts;
    size_t text_bytes;
    enum send_kind kind;         /* of the message in the send queue */
    uint32_t ping;               /* that frame's number, while a ping is to go before it */
    struct frame_message *frame; /* taken, and to follow the padding that is in the send queue */
    bool has_new_stats;
    bool was_sent_failure; /* in the last stats */
    int64_t stats_due;
    lws_sorted_usec_list_t stats_timer;
};

/* Becomes the connection's socket, and takes over the reference to `stream`. */
void socket_create(struct connection *connection, struct stream *stream, enum role role);

/* Accepts a connection with none. */
void socket_close(struct connection *connection);

/* Closes it once the control messages that are queued have been sent. */
void socket_finish(struct socket *socket, enum lws_close_status status);

/* These queue a control message. `id` may be NO_ID. */
void socket_send(struct socket *socket, const json_t *message, int64_t id);
void socket_send_text(struct socket *socket, struct blob *text);
void socket_send_error(struct socket *socket, const struct error *error, int64_t id);

/* Lets go of the keys and buttons that its viewer holds. */
void socket_release_input(struct socket *socket);

/* Has the newest stats sent, as soon as they may be. */
void socket_offer_stats(struct socket *socket);

/* libwebsockets' events. The last returns false to close the connection. */
void socket_start(struct socket *socket);
void socket_receive(struct socket *socket, const void *bytes, size_t size);
void socket_receive_pong(struct socket *socket, const void *bytes, size_t size);
bool socket_write(struct socket *socket);
