/* The first message of a session says what the peer wants. */
#include <string.h>

#include "graph/catalog.h"
#include "proto/publish_socket.h"
#include "publish/program_source.h"
#include "publish/session.h"
#include "stream/run_data.h"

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

/* The server would write there with its own user's rights. */
static bool check_recording(const struct session *session, const struct run_plan *plan,
                            struct error *error)
{
    if (plan->record && !session->is_owner)
        return FAIL(error, ERROR_FORBIDDEN,
                    "only the server's own user may record; start a server of your own");
    if (plan->id && !name_is_valid(plan->id))
        return FAIL(error, ERROR_BAD_REQUEST, "a run's id has up to 32 hex digits");
    if (plan->record && (plan->record[0] != '/' || !plan->id))
        return FAIL(error, ERROR_BAD_REQUEST,
                    "a recording needs an absolute path, and the run's id");
    return true;
}

/* The program knows best whether the pause that was saved with its run has lasted. */
static bool resume_pause(struct session *session, const json_t *hello, struct error *error)
{
    bool is_paused = json_is_true(json_object_get(hello, "paused"));
    if (is_paused == run_state(session->stream).is_paused)
        return true;
    json_t *update = json_pack("{sb}", "time.paused", is_paused);
    bool ok = run_set(session->stream, update, error);
    json_decref(update);
    return ok;
}

static bool greet_publisher(struct session *session, const json_t *hello, struct error *error)
{
    const json_t *saved_run = json_object_get(hello, "resume");
    struct run_plan plan = {.name = json_string_value(json_object_get(hello, "name")),
                            .passes = json_object_get(hello, "then"),
                            .saved = json_is_object(saved_run) ? saved_run : NULL,
                            .record = json_string_value(json_object_get(hello, "record")),
                            .id = json_string_value(json_object_get(hello, "run")),
                            .create_source = program_source_create};
    if (!plan.name)
        return FAIL(error, ERROR_BAD_REQUEST, "a stream needs a name");
    if (!check_passes(session, plan.passes, error) || !check_recording(session, &plan, error))
        return false;
    session->declared = json_array();
    session->curve_names = json_array();
    session->sent_texts = json_object();
    session->leases = leases_create(session->wake_fd);
    session->sent_state.flags = ~0u; /* so that the first state is sent, whatever it is */
    session->feedback = feedback_create(session->wake_fd);
    plan.listener =
        feedback_listener(session->feedback, json_is_true(json_object_get(hello, "capture")));
    if (!(session->stream = run_begin(session->options->engine, &plan, error)))
        return false;
    stream_await_load(session->stream, feedback_await(session->feedback));
    return resume_pause(session, hello, error);
}

static bool check_version(uint32_t version, struct error *error)
{
    return version == WIRE_VERSION ||
           FAIL(error, ERROR_BAD_REQUEST,
                "the library speaks version %u of the publishing protocol, and the server "
                "(Farglass " FARGLASS_VERSION ") version %d; end that one with farglass stop",
                version, WIRE_VERSION);
}

static bool send_control_url(struct session *session, struct error *error)
{
    if (!session->is_owner)
        return FAIL(error, ERROR_FORBIDDEN, "only the server's own user may control it this way");
    struct wire_welcome welcome = {0};
    text_print(welcome.url, sizeof welcome.url, "%s", session->options->control_url);
    session->is_welcome = true;
    return wire_send(session->socket, WIRE_WELCOME, WIRE_VERSION, &welcome, sizeof welcome, -1) ||
           FAIL(error, ERROR_SYSTEM, "cannot answer: %m");
}

/* Any version may ask for the address, or for a stop. */
static bool answer(struct session *session, uint32_t version, const json_t *hello,
                   struct error *error)
{
    const struct publish_options *options = session->options;
    const char *want = json_string_value(json_object_get(hello, "want"));
    if (want && strcmp(want, "publish") == 0)
        return check_version(version, error) && greet_publisher(session, hello, error);
    if (want && strcmp(want, "control") == 0)
        return send_control_url(session, error);
    if (!want || (strcmp(want, "url") != 0 && strcmp(want, "stop") != 0))
        return FAIL(error, ERROR_BAD_REQUEST, "a hello wants publish, url, control or stop");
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
    const struct publish_options *options = session->options;
    struct wire_welcome welcome = {.port = options->port};
    memcpy(welcome.gpu_uuid, gpu_info(engine_gpu(options->engine))->uuid, sizeof welcome.gpu_uuid);
    if (session->stream) {
        text_print(welcome.name, sizeof welcome.name, "%s", stream_name(session->stream));
        text_print(welcome.label, sizeof welcome.label, "%s", stream_label(session->stream));
        struct run_recording recording = run_recording(session->stream);
        welcome.is_recorded = recording.is_on;
        welcome.first_step = recording.first_step;
    }
    text_print(welcome.host, sizeof welcome.host, "%s", options->host);
    /* The part after the # is the token. */
    size_t length = session->is_owner ? strlen(options->url) : strcspn(options->url, "#");
    text_print(welcome.url, sizeof welcome.url, "%.*s", (int)length, options->url);
    return wire_send(session->socket, WIRE_WELCOME, WIRE_VERSION, &welcome, sizeof welcome, -1);
}
