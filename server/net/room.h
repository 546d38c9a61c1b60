/* The WebSockets of one stream. The room listens to the stream for all of them, so that each
 * message is copied and serialised once however many there are. */
#pragma once

#include "net/socket.h"

/* Sends the `stream` message, and from then on all that the stream says. */
void room_join(struct socket *socket);
void room_leave(struct socket *socket);

/* stream_set(), with `id` in this socket's copy of the `values` message. */
bool room_set(struct socket *socket, const json_t *params, int64_t id, struct error *error);

/* The newest `stats` message, without what differs between viewers. NULL before the first. */
struct blob *room_stats(const struct room *room);

/* Has the number of viewers sent to a stream's room, if there is one. */
void room_recount(struct server *server, const struct stream *stream);
