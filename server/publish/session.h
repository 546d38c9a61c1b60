/* One connection to the publishing socket. All of this is for the socket's thread. */
#pragma once

#include "publish/outlet.h"
#include "publish/publish.h"

/* What the sessions share. */
struct lobby {
    struct publish_options options;
    int wake_fd;
    struct outlet *outlets;
};

struct lent_slot {
    struct blob *memory; /* NULL if none was sent, or if it could not be mapped */
    bool is_on_gpu;
};

struct session {
    struct lobby *lobby;
    int socket;
    bool is_owner; /* of the server. Others may only publish, and with built-in passes only */
    bool is_full;  /* a message is waiting for room in the socket */
    bool has_asked_to_stop;
    int64_t opened_at;

    struct outlet *outlet; /* NULL until a publisher has said hello */
    bool is_welcome;
    struct lent_slot slots[WIRE_SLOTS];
    int newest_slot;
    json_t *declared; /* descriptions, by the publisher's index */
    struct wire_state state, sent_state;
};

/* False while passes are loading, since the next message may set one of their parameters. */
bool session_listens(const struct session *session);

/* Both return false when the session is over. */
bool session_read(struct session *session);
bool session_report(struct session *session);

/* Tells the peer why the session ends, and returns false. */
bool session_refuse(struct session *session, const struct error *error);

/* Releases all but the socket. */
void session_release(struct session *session);

/* Answers a first message. */
bool session_greet(struct session *session, const struct wire_message *hello, struct error *error);

/* Sends the server's address, and the stream's name. Fails with errno set. */
bool session_welcome(struct session *session);

/* A message's body as JSON, which the caller owns. */
json_t *session_parse(const struct wire_message *message, struct error *error);
