#include "net/room.h"

#include "base/memory.h"
#include "net/control.h"

enum { FLOAT_DIGITS = 9 };

struct room {
    LIST_ENTRY(room) link;
    struct server *server;
    struct stream *stream;
    struct stream_listener listener;
    LIST_HEAD(, socket) members;
    struct blob *stats;
};

struct asker {
    const struct socket *socket;
    int64_t id;
};

/* A message on its way to the network thread. */
struct notice {
    struct errand errand;
    struct room *room;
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

static void broadcast(struct room *room, const json_t *message, struct asker asker)
{
    struct blob *text = blob_from_json(message);
    struct socket *socket;
    LIST_FOREACH (socket, &room->members, link)
        if (socket == asker.socket)
            socket_send(socket, message, asker.id);
        else
            socket_send_text(socket, text);
    blob_unref(text);
}

static void offer_stats(struct room *room)
{
    struct socket *socket;
    LIST_FOREACH (socket, &room->members, link)
        socket_offer_stats(socket);
}

static void pass_on(struct errand *errand)
{
    struct notice *notice = lws_container_of(errand, struct notice, errand);
    struct room *room = notice->room;
    struct socket *socket;
    if (has_type(notice->message, "stats")) {
        blob_unref(room->stats);
        room->stats = blob_from_text(
            json_dumps(notice->message, JSON_COMPACT | JSON_REAL_PRECISION(FLOAT_DIGITS)));
        offer_stats(room);
    } else if (has_type(notice->message, "stream")) {
        LIST_FOREACH (socket, &room->members, link)
            send_description(socket, notice->message);
    } else {
        broadcast(room, notice->message, notice->asker);
    }
    json_decref(notice->message);
    free(notice);
}

static void hear(void *context, const json_t *message, const void *origin)
{
    struct room *room = context;
    struct notice *notice = NEW(struct notice);
    *notice = (struct notice){{.run = pass_on}, room, .message = json_deep_copy(message)};
    /* Others may set parameters too, with origins of their own kind. */
    if (origin && pthread_equal(pthread_self(), room->server->thread))
        notice->asker = *(const struct asker *)origin;
    errand_post(room->server, &notice->errand);
}

static struct room *find_room(struct server *server, const struct stream *stream)
{
    struct room *room = LIST_FIRST(&server->rooms);
    while (room && room->stream != stream)
        room = LIST_NEXT(room, link);
    return room;
}

void room_join(struct socket *socket)
{
    struct server *server = socket->connection->server;
    struct room *room = find_room(server, socket->stream);
    if (!room) {
        room = NEW(struct room);
        *room = (struct room){.server = server, .stream = socket->stream, .listener = {hear, room}};
        LIST_INSERT_HEAD(&server->rooms, room, link);
        stream_listen(room->stream, &room->listener);
    }
    errands_run(server); /* what the stream has said so far is older than its description */
    socket->room = room;
    LIST_INSERT_HEAD(&room->members, socket, link);
    json_t *description = stream_describe(room->stream);
    send_description(socket, description);
    json_decref(description);
    offer_stats(room);
}

void room_leave(struct socket *socket)
{
    struct room *room = socket->room;
    LIST_REMOVE(socket, link);
    offer_stats(room);
    if (!LIST_EMPTY(&room->members))
        return;
    stream_unlisten(room->stream, &room->listener);
    errands_run(room->server); /* notices point at the room */
    LIST_REMOVE(room, link);
    blob_unref(room->stats);
    free(room);
}

bool room_set(struct socket *socket, const json_t *params, int64_t id, struct error *error)
{
    bool is_accepted = stream_set(socket->stream, params, &(struct asker){socket, id}, error);
    errands_run(socket->connection->server); /* so that answers keep the order of their questions */
    return is_accepted;
}

struct blob *room_stats(const struct room *room)
{
    return room->stats;
}

void room_recount(struct server *server, const struct stream *stream)
{
    struct room *room = find_room(server, stream);
    if (room)
        offer_stats(room);
}
