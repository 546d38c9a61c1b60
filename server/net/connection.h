/* The server's state, and the life of a connection. All of it belongs to the network thread, and
 * other threads reach it only by posting tasks. */
#pragma once

#include <pthread.h>
#include <sys/queue.h>

#include "net/access.h"
#include "net/listen.h"
#include "net/send_queue.h"
#include "net/tickets.h"
#include "sinks/viewer.h"
#include "snapshots/queue.h"

#define SUBPROTOCOL "farglass.v1"

/* Connections that have yet to present a token. They do not count towards --max-connections. */
enum { MOST_UNAUTHORIZED = 256 };

/* Something for the network thread to do. */
struct net_task {
    TAILQ_ENTRY(net_task) link;
    bool is_posted;
    void (*run)(struct net_task *task);
};

struct server {
    struct server_options options; /* with the limits' defaults filled in */
    struct engine *engine;
    struct listen_address address;
    pthread_t thread;
    atomic_bool is_stopping;

    pthread_mutex_t lock;        /* for the next two */
    struct lws_context *context; /* NULL once it has stopped */
    TAILQ_HEAD(, net_task) tasks;

    TAILQ_HEAD(, connection) unauthorized; /* oldest first */
    int unauthorized_count, admitted_count, question_count;
    size_t upload_bytes;
    uint64_t refusals, timeouts;
    LIST_HEAD(, socket_group) socket_groups;
    lws_retry_bo_t ping_policy;
    struct tickets link_tickets; /* each can be exchanged for the token */
    /* Apart, so that guests cannot use up the owner's share. */
    struct tickets owner_tickets, guest_tickets; /* each allows one GET */
    struct snapshot_queue *owner_snapshots, *guest_snapshots;

    /* For server_last_used(). */
    atomic_int use_count;
    _Atomic int64_t last_used_at;
};

enum place { PLACE_NONE, PLACE_UNAUTHORIZED, PLACE_ADMITTED };

struct connection {
    struct server *server;
    struct lws *wsi; /* NULL while it is being destroyed */
    TAILQ_ENTRY(connection) link;
    enum place place;
    int64_t deadline, timer_due;
    lws_sorted_usec_list_t timer;
    struct net_task wake;
    LIST_HEAD(, question) questions;
    struct send_queue send_queue;

    struct exchange *exchange; /* the HTTP request in progress, if any */
    struct socket *socket;     /* once it is a WebSocket */
};

/* These go around the life of a WebSocket, and of a request that concerns one stream. */
void server_begin_use(struct server *server);
void server_end_use(struct server *server);

/* Any thread may post. A task that is waiting already runs once. */
void net_task_post(struct server *server, struct net_task *task);
void net_tasks_run(struct server *server);

/* It starts unauthorized. If too many are, the oldest of them is dropped. */
struct connection *connection_create(struct server *server, struct lws *wsi);
void connection_destroy(struct connection *connection);

/* It has presented a token, and now counts towards --max-connections. */
bool connection_admit(struct connection *connection, struct error *error);

/* It is unauthorized again, and must present its next request in time. */
void connection_dismiss(struct connection *connection);

/* It is closed unless this is called again within the timeout, or the next one is. */
void connection_expect_progress(struct connection *connection);
void connection_expect_nothing(struct connection *connection);

/* Closes it once the current callback has returned. */
void connection_drop(struct connection *connection);

/* Asks for a WRITEABLE callback. */
void connection_wake(struct connection *connection);

/* A waker that does so from any thread. */
struct waker connection_waker(struct connection *connection);

/* Hears an answer on the network thread, unless the connection has closed meanwhile. */
typedef void answer_callback(struct connection *connection, const struct answer *answer,
                             int64_t id);

/* Makes the reply for one question to the engine. Fails if too many are open. */
bool connection_ask(struct connection *connection, answer_callback *hear, int64_t id,
                    struct reply *reply, struct error *error);
