/* HTTP and WebSocket on one port, served by a thread that never touches the GPU or a file. */
#pragma once

#include "stream/engine.h"

enum { TOKEN_MAX_LENGTH = 512, MAX_ORIGINS = 64, ORIGIN_SIZE = 272 };

/* Other sites whose pages may use the server, each as a browser writes its Origin header. */
struct allowed_origins {
    char names[MAX_ORIGINS][ORIGIN_SIZE];
    int count;
};

/* A zero stands for the default that is given here. */
struct server_limits {
    int connections;       /* 1024, of those that are being served with a token */
    size_t message_size;   /* 64 KiB, for a control message or a POST of parameters */
    int message_depth;     /* 16 */
    int message_rate;      /* 2000 a second on each WebSocket, besides acknowledgements */
    size_t upload_size;    /* 512 MiB for one image, and twice that for all that are in progress */
    int snapshots;         /* 128 downloads at once, for each of the two tokens */
    size_t snapshot_bytes; /* 128 MiB, likewise, besides the largest snapshot */
    int timeout;           /* 20 seconds without progress end a connection */
};

struct server_options {
    const char *host;
    int port; /* 0 picks any */
    bool may_try_next_port;
    int listener;      /* if not 0, a socket from server_listen(), which the server takes over */
    const char *token; /* NULL lets everyone do everything */
    const char *view_token; /* may be NULL */
    const char *cert, *key; /* both NULL for plain HTTP */
    const char *public_url; /* may be NULL */
    struct allowed_origins origins;
    struct server_limits limits;
};

struct server;

/* A listening socket for the options' host and port, or -1. */
int server_listen(const struct server_options *options, struct error *error);

/* Listens, and starts the network thread. The options' strings must outlive the server. */
struct server *server_start(const struct server_options *options, struct engine *engine,
                            struct error *error);

/* Sends libwebsockets' own errors to the debug log, and not to standard error. */
void server_log_library_errors(void);

int server_port(const struct server *server);

/* For any thread: when the last viewer left, or the last request that concerns one stream ended. It
 * is now while there is one, and 0 before the first. Lists, metrics and health checks are no use.
 */
int64_t server_last_used(const struct server *server);

/* Closes every connection and ends its threads. Replies that are outstanding may still come. */
void server_stop(struct server *server);

/* Once the engine is gone, and with it all replies. */
void server_destroy(struct server *server);
