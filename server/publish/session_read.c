/* Reads a session's messages, and deals with those that declare and set parameters. */
#include <float.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "base/memory.h"
#include "proto/publish_socket.h"
#include "publish/session.h"

enum { MESSAGES_PER_TURN = 64 };

json_t *session_parse(const struct wire_message *message, struct error *error)
{
    json_error_t why;
    json_t *json = json_loadb(message->text, message->size, 0, &why);
    if (!json)
        error_set(error, ERROR_BAD_REQUEST, "the message is not JSON: %s", why.text);
    return json;
}

static char *write_value(const json_t *value)
{
    return json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(DBL_DIG));
}

/* After a value of which 80 bytes are printed. */
static const char *ellipsis(const char *value)
{
    return strlen(value) > 80 ? "..." : "";
}

void session_tell_inherited(struct session *session, const char *name, const json_t *initial)
{
    json_t *values = stream_values(session->stream);
    char *inherited = write_value(json_object_get(values, name)), *declared = write_value(initial);
    if (inherited && declared && strcmp(inherited, declared) != 0)
        session_notify(
            session, WIRE_SAY_ALWAYS,
            "%s is %.80s%s, as a viewer set it for an earlier run; this run would have had %.80s%s",
            name, inherited, ellipsis(inherited), declared, ellipsis(declared));
    free(inherited);
    free(declared);
    json_decref(values);
}

static bool declare(struct session *session, uint32_t index, const json_t *description,
                    struct error *error)
{
    bool is_inherited;
    if (index >= WIRE_MOST_PARAMS)
        return FAIL(error, ERROR_LIMIT, "a stream has at most %d parameters", WIRE_MOST_PARAMS);
    if (!run_declare(session->stream, description, &is_inherited, error))
        return false;
    json_t *name = json_object_get(description, "name");
    while (json_array_size(session->declared) <= index)
        json_array_append_new(session->declared, json_null());
    json_array_set_new(session->declared, index, json_copy(name));
    const char *type = json_string_value(json_object_get(description, "type"));
    if (type && strcmp(type, "text") == 0)
        json_object_set_new(session->sent_texts, json_string_value(name), json_null());
    if (is_inherited)
        session_tell_inherited(session, json_string_value(name),
                               json_object_get(description, "default"));
    return true;
}

/* A request that fails is the program's mistake, and no reason to hang up. */
static void take_request(struct session *session, const struct wire_message *message)
{
    struct error error;
    struct stream *stream = session->stream;
    json_t *json = session_parse(message, &error);
    bool ok = json && (message->header.type == WIRE_SET
                           ? run_set(stream, json, &error)
                           : declare(session, message->header.argument, json, &error));
    json_decref(json);
    if (!ok)
        log_warn("%s: %s", stream_name(stream), error.message);
    text_print(session->state.problem, sizeof session->state.problem, "%s",
               ok ? "" : error.message);
    session->state.answered++;
    session->has_new_values = true;
}

static bool take(struct session *session, const struct wire_message *message, struct error *error)
{
    uint32_t type = message->header.type;
    if (!session->stream && !session->is_welcome)
        return session_greet(session, message, error);
    if (!session->stream || !session->is_welcome)
        return FAIL(error, ERROR_BAD_REQUEST, "only a publisher that is welcome may say more");
    session->state.received++;
    switch (type) {
    case WIRE_DECLARE:
    case WIRE_SET:
        take_request(session, message);
        return true;
    case WIRE_MEMORY:
        return session_take_memory(session, message, error);
    case WIRE_FRAME:
        return session_take_frame(session, message, error);
    case WIRE_FLUSH:
        session_take_flush(session, message->header.argument);
        return true;
    case WIRE_LOOK_AT:
        return session_take_look_at(session, message, error);
    case WIRE_CURVE:
        return session_take_curve(session, message, error);
    case WIRE_SAMPLES:
        return session_take_samples(session, message, error);
    default:
        return FAIL(error, ERROR_BAD_REQUEST, "there is no message of type %" PRIu32, type);
    }
}

bool session_read(struct session *session)
{
    struct wire_message message;
    struct error error = {ERROR_BAD_REQUEST, "a message is too short or too long"};
    for (int i = 0; i < MESSAGES_PER_TURN; i++) {
        enum wire_outcome outcome = wire_receive(session->socket, &message);
        if (outcome == WIRE_NOT_YET || outcome == WIRE_CLOSED)
            return outcome == WIRE_NOT_YET;
        bool ok = outcome == WIRE_GOT_ONE && take(session, &message, &error);
        if (message.fd >= 0)
            close(message.fd);
        if (!ok)
            return session_refuse(session, &error);
    }
    return true;
}

bool session_refuse(struct session *session, const struct error *error)
{
    log_warn("refused a publisher: %s", error->message);
    wire_send(session->socket, WIRE_REFUSAL, 0, error->message, strlen(error->message), -1);
    return false;
}

void session_release(struct session *session)
{
    if (session->stream)
        run_end(session->stream);
    feedback_close(session->feedback);
    free(session->sent_run);
    frame_unref(session->newest);
    composition_clear(&session->composition);
    leases_close(session->leases);
    for (int i = 0; i < WIRE_MOST_MEMORIES; i++)
        blob_unref(session->memories[i].bytes);
    json_decref(session->curve_names);
    json_decref(session->sent_texts);
    json_decref(session->declared);
}
