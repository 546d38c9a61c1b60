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
    const struct socket *button_holder, *keys_holder; /* NULL while nothing is held */
};

struct asker {
    const struct socket *socket;
    int64_t id;
};

/* A message on its way to the network thread. */
struct notice {
    struct errand errand;
    struct socket_group *group;
    json_t *message;
    struct asker asker;
};

static bool has_type(const json_t *message, const char *type)
{
    return strcmp(json_string_value(json_object_get(message, "type")), type) == 0;
}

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

static void pass_on(struct errand *errand)
{
    struct notice *notice = lws_container_of(errand, struct notice, errand);
    struct socket_group *group = notice->group;
    struct socket *socket;
    if (has_type(notice->message, "stats")) {
        blob_unref(group->stats);
        group->stats = blob_from_text(
            json_dumps(notice->message, JSON_COMPACT | JSON_REAL_PRECISION(FLOAT_DIGITS)));
        offer_stats(group);
    } else if (has_type(notice->message, "stream")) {
        LIST_FOREACH (socket, &group->members, link)
            send_description(socket, notice->message);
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
    errand_post(group->server, &notice->errand);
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
    errands_run(server); /* what the stream has said so far is older than its description */
    socket->group = group;
    LIST_INSERT_HEAD(&group->members, socket, link);
    json_t *description = stream_describe(group->stream);
    send_description(socket, description);
    json_decref(description);
    offer_stats(group);
}

void socket_group_leave(struct socket *socket)
{
    struct socket_group *group = socket->group;
    LIST_REMOVE(socket, link);
    socket_group_release_input(socket);
    offer_stats(group);
    if (!LIST_EMPTY(&group->members))
        return;
    stream_unlisten(group->stream, &group->listener);
    errands_run(group->server); /* notices point at the group */
    LIST_REMOVE(group, link);
    blob_unref(group->stats);
    free(group);
}

static void note_holder(struct socket *socket, const json_t *params)
{
    const json_t *pressed = json_object_get(params, "input.pressed");
    const json_t *keys = json_object_get(params, "input.keys");
    if (pressed)
        socket->group->button_holder = json_is_true(pressed) ? socket : NULL;
    if (keys)
        socket->group->keys_holder = json_string_length(keys) > 0 ? socket : NULL;
}

/* Takes over `value`. */
static void release(struct socket *socket, const char *name, json_t *value)
{
    struct error gone; /* a reload may have taken the parameter away, and what was held with it */
    json_t *params = json_pack("{so}", name, value);
    stream_set(socket->stream, params, NULL, &gone);
    note_holder(socket, params);
    json_decref(params);
}

void socket_group_release_input(struct socket *socket)
{
    if (socket->group->button_holder == socket)
        release(socket, "input.pressed", json_false());
    if (socket->group->keys_holder == socket)
        release(socket, "input.keys", json_string(""));
}

bool socket_group_set(struct socket *socket, const json_t *params, int64_t id, struct error *error)
{
    bool is_accepted = stream_set(socket->stream, params, &(struct asker){socket, id}, error);
    if (is_accepted)
        note_holder(socket, params);
    errands_run(socket->connection->server); /* so that answers keep the order of their questions */
    return is_accepted;
}

struct blob *socket_group_stats(const struct socket_group *group)
{
    return group->stats;
}

void socket_group_recount(struct server *server, const struct stream *stream)
{
    struct socket_group *group = find_group(server, stream);
    if (group)
        offer_stats(group);
}
