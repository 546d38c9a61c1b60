/* The Unix socket that programs publish frames through, and that `farglass url` and `farglass stop`
 * find the server by. proto/PUBLISHING.md specifies what is said on it. */
#pragma once

#include <limits.h>

#include "stream/engine.h"

enum socket_mode { SOCKET_FOR_USER, SOCKET_FOR_GROUP, SOCKET_FOR_ALL };

struct publish_options {
    struct engine *engine;
    const char *socket; /* NULL for this user's own path */
    enum socket_mode mode;
    const char *url;         /* the line that the server prints */
    const char *control_url; /* the direct address with the token, for its own user's scripts */
    const char *host;        /* where the page is served, for the `ssh -L` hint */
    int port;
    /* Asks the program to end. Called on the socket's thread. */
    void (*stop)(void *context);
    void *context;
};

struct publish;

/* Listens, on a thread of its own. Fails with ERROR_CONFLICT if another server has the socket. */
struct publish *publish_start(const struct publish_options *options, struct error *error);

/* Call it before the engine stops. Accepts NULL. */
void publish_stop(struct publish *publish);

/* When a program was last connected, by clock_now(), or else when this started. For any thread. */
int64_t publish_last_used(struct publish *publish);

/* A run_restorer: the source of a stream whose program had ended before a crash. */
struct pass *publish_restore_source(struct blob *packed);

/* `socket`, or this user's own path if that is NULL. */
bool publish_find_path(const char *socket, char path[PATH_MAX], struct error *error);

/* These ask the server at `socket`, which may be NULL. The caller frees the URL. Stopping returns
 * once the server has let go of the socket. */
char *publish_ask_url(const char *socket, struct error *error);
char *publish_ask_control_url(const char *socket, struct error *error);
bool publish_ask_stop(const char *socket, struct error *error);
