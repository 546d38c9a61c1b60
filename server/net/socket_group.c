#include "net/socket_group.h"

#include "base/memory.h"
#include "net/control.h"

enum { FLOAT_DIGITS = 9 };

struct socket_group {
    LIST_ENTRY(socket_group) link;
    struct server *server;
    struct stream *stream;
    struct stream_listener listener;
    LIST_HEAD(, socket) members;
    struct blob *stats;
    bool has_failure; /* in those stats */
    bool is_removed;
};

struct asker {
    const struct socket *socket;
    int64_t id;
};

/* A message on its way to the network thread. */
struct notice {
    struct net_task task;
    struct socket_group *group;
    json_t *message;
    struct asker asker;
};

static void send_description(struct socket *socket, json_t *message)
{
    json_object_set_new(message, "can_control", json_boolean(socket->role == ROLE_CONTROL));
    socket_send(socket, message, NO_ID);
}

static void broadcast(struct socket_group *group, const json_t *message, struct asker asker)
{
    struct blob *text = blob_from_json(message);
    struct socket *socket;
    LIST_FOREACH (socket, &group->members, link)
        if (socket == asker.socket)
            socket_send(socket, message, asker.id);
        else
            socket_send_text(socket, text);
    blob_unref(text);
}

static void offer_stats(struct socket_group *group)
{
    struct socket *socket;
    LIST_FOREACH (socket, &group->members, link)
        socket_offer_stats(socket);
}

static void send_removal(struct socket *socket)
{
    json_t *message = json_pack("{ss}", "type", "removed");
    socket_send(socket, message, NO_ID);
    socket_finish(socket, LWS_CLOSE_STATUS_GOINGAWAY);
    json_decref(message);
}

static void pass_on(struct net_task *task)
{
    struct notice *notice = lws_container_of(task, struct notice, task);
    struct socket_group *group = notice->group;
    struct socket *socket;
    if (message_has_type(notice->message, "stats")) {
        blob_unref(group->stats);
        group->stats = blob_from_text(
            json_dumps(notice->message, JSON_COMPACT | JSON_REAL_PRECISION(FLOAT_DIGITS)));
        group->has_failure = json_is_string(json_object_get(notice->message, "error"));
        offer_stats(group);
    } else if (message_has_type(notice->message, "stream")) {
        LIST_FOREACH (socket, &group->members, link)
            send_description(socket, notice->message);
    } else if (message_has_type(notice->message, "removed")) {
        group->is_removed = true;
        LIST_FOREACH (socket, &group->members, link)
            send_removal(socket);
    } else {
        broadcast(group, notice->message, notice->asker);
    }
    json_decref(notice->message);
    free(notice);
}

static void hear(void *context, const json_t *message, const void *origin)
{
    struct socket_group *group = context;
    struct notice *notice = NEW(struct notice);
    *notice = (struct notice){{.run = pass_on}, group, .message = json_deep_copy(message)};
    /* Others may set parameters too, with origins of their own kind. */
    if (origin && pthread_equal(pthread_self(), group->server->thread))
        notice->asker = *(const struct asker *)origin;
    net_task_post(group->server, &notice->task);
}

static struct socket_group *find_group(struct server *server, const struct stream *stream)
{
    struct socket_group *group = LIST_FIRST(&server->socket_groups);
    while (group && group->stream != stream)
        group = LIST_NEXT(group, link);
    return group;
}

void socket_group_join(struct socket *socket)
{
    struct server *server = socket->connection->server;
    struct socket_group *group = find_group(server, socket->stream);
    if (!group) {
        group = NEW(struct socket_group);
        *group = (struct socket_group){
            .server = server, .stream = socket->stream, .listener = {hear, group}};
        LIST_INSERT_HEAD(&server->socket_groups, group, link);
        stream_listen(group->stream, &group->listener);
    }
    net_tasks_run(server); /* what the stream has said so far is older than its description */
    socket->group = group;
    LIST_INSERT_HEAD(&group->members, socket, link);
    json_t *description = stream_describe(group->stream);
    send_description(socket, description);
    json_decref(description);
    if (group->is_removed) /* during the handshake */
        send_removal(socket);
    offer_stats(group);
}

void socket_group_leave(struct socket *socket)
{
    struct socket_group *group = socket->group;
    LIST_REMOVE(socket, link);
    stream_leave(socket->stream, socket);
    offer_stats(group);
    if (!LIST_EMPTY(&group->members))
        return;
    stream_unlisten(group->stream, &group->listener);
    net_tasks_run(group->server); /* notices point at the group */
    LIST_REMOVE(group, link);
    blob_unref(group->stats);
    free(group);
}

bool socket_group_set(struct socket *socket, const json_t *params, int64_t id, struct error *error)
{
    bool is_accepted =
        stream_set_for(socket->stream, socket, params, &(struct asker){socket, id}, error);
    net_tasks_run(
        socket->connection->server); /* so that answers keep the order of their questions */
    return is_accepted;
}

struct blob *socket_group_stats(const struct socket_group *group)
{
    return group->stats;
}

bool socket_group_has_failure(const struct socket_group *group)
{
    return group->has_failure;
}

void socket_group_recount(struct server *server, const struct stream *stream)
{
    struct socket_group *group = find_group(server, stream);
    if (group)
        offer_stats(group);
}
