/* The WebSockets of one stream. The group listens to the stream for all of them, so that each
 * message is copied and serialised once however many there are. */
#pragma once

#include "net/socket.h"

/* Sends the `stream` message, and from then on all that the stream says. */
void socket_group_join(struct socket *socket);
void socket_group_leave(struct socket *socket);

/* stream_set_for(), with `id` in this socket's copy of the `values` message. */
bool socket_group_set(struct socket *socket, const json_t *params, int64_t id, struct error *error);

/* The newest `stats` message, without what differs between viewers. NULL before the first. */
struct blob *socket_group_stats(const struct socket_group *group);

/* Whether that message has an `error`. */
bool socket_group_has_failure(const struct socket_group *group);

/* Has the number of viewers sent to a stream's group, if there is one. */
void socket_group_recount(struct server *server, const struct stream *stream);
