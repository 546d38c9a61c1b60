/* The routes that answer at once, or with one answer from the engine. */
#include "base/clock.h"
#include "net/control.h"
#include "net/routes.h"

void serve_health(struct exchange *exchange)
{
    struct error error;
    if (engine_is_healthy(exchange->server->engine)) {
        respond_json(exchange, HTTP_STATUS_OK, json_pack("{ss}", "status", "ok"));
        return;
    }
    error_set(&error, ERROR_UNAVAILABLE, "rendering hangs");
    respond_error(exchange, &error);
}

void serve_access(struct exchange *exchange)
{
    respond_json(exchange, HTTP_STATUS_OK,
                 json_pack("{sb ss?}", "can_control", exchange->role == ROLE_CONTROL, "view_token",
                           exchange->server->options.view_token));
}

void issue_ticket(struct exchange *exchange)
{
    struct error error;
    const char *ticket = tickets_issue(&exchange->server->tickets, clock_now(), &error);
    if (ticket)
        respond_json(exchange, HTTP_STATUS_OK,
                     json_pack("{ss si}", "ticket", ticket, "expires_in", TICKET_SECONDS));
    else
        respond_error(exchange, &error);
}

static void redeem_ticket(struct exchange *exchange)
{
    struct server *server = exchange->server;
    struct error error;
    json_t *body = control_parse(exchange->body->data, exchange->body->size,
                                 server->options.limits.message_depth, &error);
    const char *ticket = json_string_value(json_object_get(body, "ticket"));
    if (body && tickets_redeem(&server->tickets, ticket, clock_now(), &error))
        respond_json(exchange, HTTP_STATUS_OK, json_pack("{ss?}", "token", server->options.token));
    else
        respond_error(exchange, &error);
    json_decref(body);
}

void receive_ticket(struct exchange *exchange)
{
    exchange_read_body(exchange, exchange->server->options.limits.message_size, "--max-message",
                       redeem_ticket);
}

void serve_streams(struct exchange *exchange)
{
    json_t *list = json_array();
    struct stream *stream;
    for (int i = 0; (stream = engine_stream(exchange->server->engine, i)); i++)
        json_array_append_new(list, stream_summary(stream));
    respond_json(exchange, HTTP_STATUS_OK, list);
}

void serve_params(struct exchange *exchange)
{
    respond_json(exchange, HTTP_STATUS_OK, stream_values(exchange->stream));
}

static void apply_params(struct exchange *exchange)
{
    struct error error;
    json_t *params = control_parse(exchange->body->data, exchange->body->size,
                                   exchange->server->options.limits.message_depth, &error);
    if (params && stream_set(exchange->stream, params, NULL, &error))
        serve_params(exchange);
    else
        respond_error(exchange, &error);
    json_decref(params);
}

void receive_params(struct exchange *exchange)
{
    exchange_read_body(exchange, exchange->server->options.limits.message_size, "--max-message",
                       apply_params);
}

/* `format` is that of the file, if the answer is one. */
static void hear_answer(struct connection *connection, const struct answer *answer, int64_t format)
{
    static const char *const types[] = {[SNAPSHOT_PNG] = "image/png",
                                        [SNAPSHOT_JPEG] = "image/jpeg",
                                        [SNAPSHOT_NPY] = "application/octet-stream"};
    if (!connection->exchange)
        return;
    if (answer->error)
        respond_error(connection->exchange, answer->error);
    else if (answer->file)
        respond(connection->exchange, HTTP_STATUS_OK, types[format], answer->file);
    else
        respond_json(connection->exchange, HTTP_STATUS_OK, json_deep_copy(answer->message));
}

static bool await_answer(struct exchange *exchange, enum snapshot_format format,
                         struct reply *reply)
{
    struct error error;
    bool may_ask = connection_ask(exchange->connection, hear_answer, format, reply, &error);
    if (may_ask)
        exchange_pause(exchange);
    else
        respond_error(exchange, &error);
    return may_ask;
}

static void serve_snapshot(struct exchange *exchange, enum snapshot_format format)
{
    struct lws *wsi = exchange->connection->wsi;
    struct snapshot_options options = {.format = format};
    url_argument(wsi, "pass", options.pass, sizeof options.pass);
    char text[8], *end;
    if (url_argument(wsi, "fit", text, sizeof text)) {
        options.fit = (int)strtol(text, &end, 10);
        if (*end || options.fit < 1 || options.fit > PICTURE_MAX_SIDE) {
            struct error error;
            error_set(&error, ERROR_BAD_REQUEST, "fit must be from 1 to %d", PICTURE_MAX_SIDE);
            respond_error(exchange, &error);
            return;
        }
    }
    struct reply reply;
    if (await_answer(exchange, format, &reply))
        stream_snapshot(exchange->stream, &options, reply);
}

void serve_png(struct exchange *exchange)
{
    serve_snapshot(exchange, SNAPSHOT_PNG);
}

void serve_jpeg(struct exchange *exchange)
{
    serve_snapshot(exchange, SNAPSHOT_JPEG);
}

void serve_npy(struct exchange *exchange)
{
    serve_snapshot(exchange, SNAPSHOT_NPY);
}

static void post_frame(struct exchange *exchange)
{
    struct reply reply;
    if (await_answer(exchange, SNAPSHOT_PNG, &reply))
        engine_post(exchange->server->engine, exchange->name, exchange->body, reply);
}

void receive_frame(struct exchange *exchange)
{
    exchange_read_body(exchange, exchange->server->options.limits.upload_size, "--max-upload",
                       post_frame);
}
