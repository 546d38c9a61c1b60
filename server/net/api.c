/* The routes that answer at once, or with one answer from the engine. */
#include "base/clock.h"
#include "base/memory.h"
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

static void respond_ticket(struct exchange *exchange, struct tickets *tickets)
{
    struct error error;
    const char *ticket = tickets_issue(tickets, clock_now(), &error);
    if (ticket)
        respond_json(exchange, HTTP_STATUS_OK,
                     json_pack("{ss si}", "ticket", ticket, "expires_in", TICKET_SECONDS));
    else
        respond_error(exchange, &error);
}

void issue_ticket(struct exchange *exchange)
{
    respond_ticket(exchange, &exchange->server->link_tickets);
}

void issue_request_ticket(struct exchange *exchange)
{
    struct server *server = exchange->server;
    respond_ticket(exchange, exchange->role == ROLE_CONTROL ? &server->owner_tickets
                                                            : &server->guest_tickets);
}

static void redeem_ticket(struct exchange *exchange)
{
    struct server *server = exchange->server;
    struct error error;
    json_t *body = control_parse(exchange->body->data, exchange->body->size,
                                 server->options.limits.message_depth, &error);
    const char *offered = json_string_value(json_object_get(body, "ticket"));
    struct ticket *ticket = tickets_find(&server->link_tickets, offered, clock_now());
    ticket_spend(ticket);
    if (body && !ticket)
        error_set(&error, ERROR_UNAUTHORIZED,
                  "this link works once, within %d s; run the notebook's cell again, or get the "
                  "address from farglass url",
                  TICKET_SECONDS);
    if (ticket)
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
    struct stream **streams = engine_list(exchange->server->engine);
    for (struct stream **stream = streams; *stream; stream++)
        json_array_append_new(list, stream_summary(*stream));
    stream_list_free(streams);
    respond_json(exchange, HTTP_STATUS_OK, list);
}

void remove_stream(struct exchange *exchange)
{
    struct error error;
    const char *name = stream_name(exchange->stream);
    if (engine_remove(exchange->server->engine, name, &error))
        respond_json(exchange, HTTP_STATUS_OK, json_pack("{ss}", "name", name));
    else
        respond_error(exchange, &error);
}

static void hear_answer(struct connection *connection, const struct answer *answer,
                        UNUSED int64_t id)
{
    if (connection->exchange && answer->error)
        respond_error(connection->exchange, answer->error);
    else if (connection->exchange)
        respond_json(connection->exchange, HTTP_STATUS_OK, json_deep_copy(answer->message));
}

static bool await_answer(struct exchange *exchange, struct reply *reply)
{
    struct error error;
    bool may_ask = connection_ask(exchange->connection, hear_answer, NO_ID, reply, &error);
    if (may_ask)
        exchange_pause(exchange);
    else
        respond_error(exchange, &error);
    return may_ask;
}

void serve_params(struct exchange *exchange)
{
    struct reply reply;
    if (await_answer(exchange, &reply))
        stream_await_params(exchange->stream, reply);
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

static void post_frame(struct exchange *exchange)
{
    struct reply reply;
    if (await_answer(exchange, &reply))
        engine_post(exchange->server->engine, exchange->name, exchange->body, reply);
}

void receive_frame(struct exchange *exchange)
{
    exchange_read_body(exchange, exchange->server->options.limits.upload_size, "--max-upload",
                       post_frame);
}
