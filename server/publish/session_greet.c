/* The first message of a session says what the peer wants. */
#include <string.h>

#include "base/log.h"
#include "base/memory.h"
#include "graph/catalog.h"
#include "proto/publish_socket.h"
#include "publish/session.h"

static bool check_passes(const struct session *session, const json_t *passes, struct error *error)
{
    if (passes && !json_is_array(passes))
        return FAIL(error, ERROR_BAD_REQUEST, "\"then\" must be a list");
    for (size_t i = 0; i < json_array_size(passes); i++) {
        const char *pass = json_string_value(json_array_get(passes, i));
        if (!pass)
            return FAIL(error, ERROR_BAD_REQUEST, "a pass must be a string");
        if (!session->is_owner && !catalog_is_built_in(pass))
            return FAIL(error, ERROR_FORBIDDEN,
                        "%s: only the server's own user may name files; use built-in passes", pass);
    }
    return true;
}

/* NULL if the name is free, or is not for a new publisher to take. */
static struct outlet *find_vacant(const struct lobby *lobby, const char *name)
{
    for (struct outlet *outlet = lobby->outlets; outlet; outlet = outlet->next)
        if (strcmp(stream_name(outlet->stream), name) == 0 && outlet->wake_fd < 0)
            return outlet;
    return NULL;
}

static struct outlet *find_or_create(struct lobby *lobby, const char *wanted, const json_t *passes,
                                     const json_t *memento, struct error *error)
{
    char name[NAME_SIZE];
    name_from_text(name, wanted, strlen(wanted));
    for (int number = 2; engine_find(lobby->options.engine, name); number++) {
        struct outlet *vacant = find_vacant(lobby, name);
        if (vacant) {
            stream_set_passes(vacant->stream, passes);
            return vacant;
        }
        char stem[NAME_SIZE];
        name_from_text(stem, wanted, strlen(wanted));
        name_with_number(name, stem, number);
    }
    struct outlet *outlet = outlet_create(lobby->options.engine, name, passes, memento, error);
    if (outlet) {
        outlet->next = lobby->outlets;
        lobby->outlets = outlet;
    }
    return outlet;
}

static bool greet_publisher(struct session *session, const json_t *hello, struct error *error)
{
    const char *name = json_string_value(json_object_get(hello, "name"));
    const json_t *passes = json_object_get(hello, "then");
    const json_t *memento = json_object_get(hello, "resume");
    if (!name)
        return FAIL(error, ERROR_BAD_REQUEST, "a stream needs a name");
    if (!check_passes(session, passes, error))
        return false;
    session->outlet = find_or_create(session->lobby, name, passes,
                                     json_is_object(memento) ? memento : NULL, error);
    if (!session->outlet)
        return false;
    session->declared = json_array();
    session->sent_state.flags = ~0u; /* the first is always sent */
    stream_ask_for_pointer(session->outlet->stream);
    outlet_attach(session->outlet, session->lobby->wake_fd);
    return true;
}

static bool check_version(uint32_t version, struct error *error)
{
    return version == WIRE_VERSION ||
           FAIL(error, ERROR_BAD_REQUEST,
                "the library speaks version %u of the publishing protocol, and the server "
                "(Farglass " FARGLASS_VERSION ") version %d; end that one with farglass stop",
                version, WIRE_VERSION);
}

/* Any version may ask for the address, or for a stop. */
static bool answer(struct session *session, uint32_t version, const json_t *hello,
                   struct error *error)
{
    const struct publish_options *options = &session->lobby->options;
    const char *want = json_string_value(json_object_get(hello, "want"));
    if (want && strcmp(want, "publish") == 0)
        return check_version(version, error) && greet_publisher(session, hello, error);
    if (!want || (strcmp(want, "url") != 0 && strcmp(want, "stop") != 0))
        return FAIL(error, ERROR_BAD_REQUEST, "a hello wants publish, url or stop");
    if (strcmp(want, "stop") == 0) {
        if (!session->is_owner)
            return FAIL(error, ERROR_FORBIDDEN, "only the server's own user may stop it");
        session->has_asked_to_stop = true;
        options->stop(options->context);
    }
    session->is_welcome = true;
    return session_welcome(session) || FAIL(error, ERROR_SYSTEM, "cannot answer: %m");
}

bool session_greet(struct session *session, const struct wire_message *hello, struct error *error)
{
    if (hello->header.type != WIRE_HELLO)
        return FAIL(error, ERROR_BAD_REQUEST, "the first message must be a hello");
    json_t *json = session_parse(hello, error);
    bool ok = json && answer(session, hello->header.argument, json, error);
    json_decref(json);
    return ok;
}

bool session_welcome(struct session *session)
{
    const struct publish_options *options = &session->lobby->options;
    struct wire_welcome welcome = {.port = options->port};
    memcpy(welcome.gpu_uuid, gpu_info(engine_gpu(options->engine))->uuid, sizeof welcome.gpu_uuid);
    if (session->outlet)
        strcpy(welcome.name, stream_name(session->outlet->stream));
    text_print(welcome.host, sizeof welcome.host, "%s", options->host);
    /* The part after the # is the token. */
    size_t length = session->is_owner ? strlen(options->url) : strcspn(options->url, "#");
    text_print(welcome.url, sizeof welcome.url, "%.*s", (int)length, options->url);
    return wire_send(session->socket, WIRE_WELCOME, WIRE_VERSION, &welcome, sizeof welcome, -1);
}
