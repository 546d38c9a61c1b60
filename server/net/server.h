/* HTTP and WebSocket on one port, served by a thread that never touches the GPU or a file. */
#pragma once

#include "stream/engine.h"

struct server_options {
    const char *host;
    int port; /* 0 picks any */
    bool may_try_next_port;
    const char *token;      /* NULL lets everyone do everything */
    const char *view_token; /* may be NULL */
    const char *cert, *key; /* both NULL for plain HTTP */
    const char *public_url; /* may be NULL */
};

struct server;

/* Listens, and starts the network thread. The options' strings must outlive the server. */
struct server *server_start(const struct server_options *options, struct engine *engine,
                            struct error *error);

int server_port(const struct server *server);

/* Closes every connection and ends the thread. Replies that are outstanding may still come. */
void server_stop(struct server *server);

/* Once the engine is gone, and with it all replies. */
void server_destroy(struct server *server);
