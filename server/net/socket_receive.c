#include "base/clock.h"
#include "base/memory.h"
#include "net/control.h"
#include "net/socket_group.h"
#include "snapshots/probe.h"
#include "stream/run_driving.h"

static void hear_probe(struct connection *connection, const struct answer *answer, int64_t id)
{
    if (connection->socket && answer->error)
        socket_send_error(connection->socket, answer->error, id);
    else if (connection->socket)
        socket_send(connection->socket, answer->message, id);
}

static bool probe(struct socket *socket, const struct control *control, struct error *error)
{
    struct reply reply;
    if (!connection_ask(socket->connection, hear_probe, control->id, &reply, error))
        return false;
    if (control->type == CONTROL_MEASURE)
        measure_take(socket->stream, &control->measurement, reply);
    else
        probe_take(socket->stream, control->x, control->y, reply);
    return true;
}

static void answer_ping(struct socket *socket, int64_t id)
{
    bool is_rendering = engine_is_healthy(socket->connection->server->engine);
    json_t *pong = json_pack("{ss sb}", "type", "pong", "rendering", is_rendering);
    socket_send(socket, pong, id);
    json_decref(pong);
}

/* The answer's number is 0 for an event that was dropped, such as a key that is down already. */
static bool capture(struct socket *socket, const struct control *control, struct error *error)
{
    struct wire_event event = control->event;
    if (socket->role != ROLE_CONTROL)
        return FAIL(error, ERROR_FORBIDDEN, "the view token cannot send input");
    if (held_input_follow(&socket->held, &event) && !run_capture(socket->stream, &event, error))
        return false;
    if (control->id == NO_ID)
        return true;
    json_t *answer = json_pack("{ss sI}", "type", "input", "number", (json_int_t)event.number);
    socket_send(socket, answer, control->id);
    json_decref(answer);
    return true;
}

void socket_release_input(struct socket *socket)
{
    struct wire_event release;
    struct error program_has_left;
    while (held_input_next_release(&socket->held, &release)) {
        held_input_follow(&socket->held, &release);
        run_capture(socket->stream, &release, &program_has_left);
    }
}

/* A release is never refused, or its key would stay down. */
static bool is_free(const struct control *control)
{
    return control->type == CONTROL_ACK ||
           (control->type == CONTROL_INPUT &&
            (control->event.kind == WIRE_UP || control->event.kind == WIRE_KEYUP));
}

/* The timeout runs while a frame is unacknowledged. */
static void note_progress(struct socket *socket)
{
    if (viewer_owes_acknowledgement(socket->viewer))
        connection_expect_progress(socket->connection);
    else
        connection_expect_nothing(socket->connection);
}

static void hide(struct socket *socket, bool is_hidden)
{
    if (is_hidden)
        socket_release_input(socket);
    socket->is_hidden = is_hidden;
    viewer_hide(socket->viewer, is_hidden);
    socket->has_new_stats = false;
    socket_offer_stats(socket);
}

/* The allowance refills at the rate, up to a second's worth. */
static bool spend_allowance(struct socket *socket, struct error *error)
{
    int rate = socket->connection->server->options.limits.message_rate;
    int64_t now = clock_now();
    double earned = (double)(now - socket->allowance_at) * rate / SECOND;
    socket->allowance = MIN(socket->allowance + earned, rate);
    socket->allowance_at = now;
    if (socket->allowance < 1)
        return FAIL(error, ERROR_LIMIT, "more than %d messages a second; --max-rate allows more",
                    rate);
    socket->allowance--;
    return true;
}

static bool obey(struct socket *socket, const struct control *control, struct error *error)
{
    if (!is_free(control) && !spend_allowance(socket, error))
        return false;
    switch (control->type) {
    case CONTROL_HELLO:
        viewer_start(socket->viewer, control->abilities);
        note_progress(socket);
        break;
    case CONTROL_ACK:
        if (!viewer_acknowledge(socket->viewer, control->frame, error))
            return false;
        note_progress(socket);
        break;
    case CONTROL_SET:
        if (socket->role != ROLE_CONTROL)
            return FAIL(error, ERROR_FORBIDDEN, "the view token cannot change parameters");
        return socket_group_set(socket, control->params, control->id, error);
    case CONTROL_PROBE:
    case CONTROL_MEASURE:
        return probe(socket, control, error);
    case CONTROL_QUALITY:
        viewer_pin(socket->viewer, control->wish);
        break;
    case CONTROL_VISIBILITY:
        hide(socket, control->is_hidden);
        break;
    case CONTROL_INPUT:
        return capture(socket, control, error);
    case CONTROL_PING:
        answer_ping(socket, control->id);
        break;
    }
    return true;
}

static void take_message(struct socket *socket)
{
    struct connection *connection = socket->connection;
    struct control control = {.id = NO_ID};
    struct error error;
    json_t *message = NULL;
    if (lws_frame_is_binary(connection->wsi))
        error_set(&error, ERROR_BAD_REQUEST, "a client sends only JSON text messages");
    else
        message = control_parse(socket->incoming, socket->incoming_size,
                                connection->server->options.limits.message_depth, &error);
    if (!message || !control_read(message, &control, &error) || !obey(socket, &control, &error))
        socket_send_error(socket, &error, control.id);
    json_decref(message);
}

void socket_receive(struct socket *socket, const void *bytes, size_t size)
{
    struct connection *connection = socket->connection;
    size_t limit = connection->server->options.limits.message_size;
    if (socket->close_status)
        return;
    if (size > limit - socket->incoming_size) {
        struct error error;
        error_set(&error, ERROR_LIMIT, "a message is over %zu bytes; --max-message allows more",
                  limit);
        socket_send_error(socket, &error, NO_ID);
        socket_finish(socket, LWS_CLOSE_STATUS_MESSAGE_TOO_LARGE);
        return;
    }
    if (size > 0) {
        socket->incoming = memory_resize(socket->incoming, socket->incoming_size + size, 1);
        memcpy(socket->incoming + socket->incoming_size, bytes, size);
        socket->incoming_size += size;
    }
    if (lws_is_final_fragment(connection->wsi)) {
        take_message(socket);
        socket->incoming_size = 0;
    }
}
