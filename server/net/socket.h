/* One WebSocket: socket.c sends, and socket_receive.c obeys. */
#pragma once

#include "net/connection.h"

struct socket {
    struct connection *connection;
    struct stream *stream;
    enum role role;
    struct viewer *viewer; /* NULL until the handshake is over */
    struct socket_group *group;
    LIST_ENTRY(socket) link;

    char *incoming;
    size_t incoming_size;
    double allowance; /* how many more messages it may send just now */
    int64_t allowance_at;
    bool is_hidden;
    bool is_closing; /* for a message that was too large, once it has been told so */

    STAILQ_HEAD(, text) texts;
    size_t text_bytes;
    enum send_kind kind;         /* of the message in the send queue */
    uint32_t ping;               /* that frame's number, while a ping is to go before it */
    struct frame_message *frame; /* taken, and to follow the padding that is in the send queue */
    bool has_new_stats;
    int64_t stats_due;
    lws_sorted_usec_list_t stats_timer;
};

/* Becomes the connection's socket. */
void socket_create(struct connection *connection, struct stream *stream, enum role role);

/* Accepts a connection with none. */
void socket_close(struct connection *connection);

/* These queue a control message. `id` may be NO_ID. */
void socket_send(struct socket *socket, const json_t *message, int64_t id);
void socket_send_text(struct socket *socket, struct blob *text);
void socket_send_error(struct socket *socket, const struct error *error, int64_t id);

/* Has the newest stats sent, as soon as they may be. */
void socket_offer_stats(struct socket *socket);

/* libwebsockets' events. The last returns false to close the connection. */
void socket_start(struct socket *socket);
void socket_receive(struct socket *socket, const void *bytes, size_t size);
void socket_receive_pong(struct socket *socket, const void *bytes, size_t size);
bool socket_write(struct socket *socket);
