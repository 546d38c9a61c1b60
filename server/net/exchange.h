/* One HTTP request, from its headers to the last byte of its response. */
#pragma once

#include "net/connection.h"

struct exchange;

typedef void exchange_handler(struct exchange *exchange);

struct exchange {
    struct connection *connection;
    struct server *server;
    bool is_head;
    bool is_use; /* it counts for server_last_used() */
    enum role role;
    struct ticket *ticket;       /* that gave the role, or NULL */
    const char *origin;          /* of another site whose page may read the response, or NULL */
    char name[STREAM_NAME_SIZE]; /* of the stream in the path */
    struct stream *stream;       /* a reference; NULL if there is none of that name */

    struct blob *body;
    size_t received;
    exchange_handler *on_body; /* NULL unless the body is being kept */

    /* For a response with no end. It is called whenever all that was queued has been written. */
    exchange_handler *refill, *on_close;
    void *state;
    struct blob *parts;              /* the state of respond_in_parts() */
    struct stream_listener listener; /* such a response ends when its stream is removed */
    atomic_bool is_removed;
};

/* Becomes the connection's exchange. */
struct exchange *exchange_create(struct connection *connection);

/* Accepts a connection with none. */
void exchange_close(struct connection *connection);

/* Has the body received, and then `on_body` called; or else refuses the request. `flag` is the
 * option that raises the limit. */
void exchange_read_body(struct exchange *exchange, size_t limit, const char *flag,
                        exchange_handler *on_body);

/* For when there is nothing to write until connection_wake(). */
void exchange_pause(struct exchange *exchange);

/* Queues the status line and headers. A `length` of -1 lasts until the connection closes. No cache
 * may keep the response, unless `more_headers` has a Cache-Control. */
void respond_head(struct exchange *exchange, int status, const char *type, long long length,
                  const char *more_headers);

void respond(struct exchange *exchange, int status, const char *type, struct blob *body);

/* Takes over `json`. */
void respond_json(struct exchange *exchange, int status, json_t *json);

/* With the status that fits its code. */
void respond_error(struct exchange *exchange, const struct error *error);
void respond_refusal(struct exchange *exchange, int status, const char *more_headers,
                     const struct error *error);

/* libwebsockets' events. The last returns false to close the connection. */
void exchange_receive(struct exchange *exchange, const void *bytes, size_t size);
void exchange_finish_body(struct exchange *exchange);
bool exchange_write(struct exchange *exchange);
