/* One HTTP request, from its headers to the last byte of its response. */
#pragma once

#include "net/connection.h"

enum { UNPROCESSABLE = 422, TOO_MANY_REQUESTS = 429 };

struct request;

typedef void request_handler(struct request *request);

struct request {
    struct connection *connection;
    struct server *server;
    bool is_head;
    enum role role;
    char name[NAME_SIZE];  /* of the stream in the path */
    struct stream *stream; /* NULL if there is none of that name */

    struct blob *body;
    size_t received;
    request_handler *on_body; /* NULL unless the body is being kept */

    /* For a response with no end. It is called whenever all that was spooled has been written. */
    request_handler *refill, *on_close;
    void *state;
};

/* Becomes the connection's request. */
struct request *request_create(struct connection *connection);

/* Accepts a connection with none. */
void request_close(struct connection *connection);

/* Has the body received, and then `on_body` called; or else refuses the request. `flag` is the
 * option that raises the limit. */
void request_read_body(struct request *request, size_t limit, const char *flag,
                       request_handler *on_body);

/* For when there is nothing to write until connection_wake(). */
void request_pause(struct request *request);

/* Spools the status line and headers. A `length` of -1 lasts until the connection closes. */
void respond_head(struct request *request, int status, const char *type, long long length,
                  const char *more_headers);

void respond(struct request *request, int status, const char *type, struct blob *body);

/* Takes over `json`. */
void respond_json(struct request *request, int status, json_t *json);

/* With the status that fits its code. */
void respond_error(struct request *request, const struct error *error);
void respond_refusal(struct request *request, int status, const char *more_headers,
                     const struct error *error);

/* libwebsockets' events. The last returns false to close the connection. */
void request_receive(struct request *request, const void *bytes, size_t size);
void request_finish_body(struct request *request);
bool request_write(struct request *request);
