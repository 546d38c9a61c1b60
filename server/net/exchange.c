#include "net/exchange.h"

#include "base/memory.h"
#include "net/control.h"

/* Nothing restricts framing: notebooks embed the page, and without the token it is empty. */
#define COMMON_HEADERS                                                                             \
    "X-Content-Type-Options: nosniff\r\n"                                                          \
    "Referrer-Policy: same-origin\r\n"                                                             \
    "Content-Security-Policy: default-src 'self'; img-src 'self' blob: data:; "                    \
    "media-src 'self' blob:; object-src 'none'; base-uri 'none'; form-action 'none'\r\n"

enum { UNPROCESSABLE = 422, TOO_MANY_REQUESTS = 429 };
enum { LEAST_PROGRESS = 64 << 10 }; /* of an upload, within the timeout */

static const char *status_text(int status)
{
    static const struct {
        int status;
        const char *text;
    } texts[] = {
        {200, "OK"},
        {400, "Bad Request"},
        {401, "Unauthorized"},
        {403, "Forbidden"},
        {404, "Not Found"},
        {405, "Method Not Allowed"},
        {409, "Conflict"},
        {411, "Length Required"},
        {413, "Content Too Large"},
        {422, "Unprocessable Content"},
        {429, "Too Many Requests"},
        {503, "Service Unavailable"},
    };
    for (int i = 0; i < COUNT_OF(texts); i++)
        if (texts[i].status == status)
            return texts[i].text;
    return "Internal Server Error";
}

static int status_of(enum error_code code)
{
    switch (code) {
    case ERROR_BAD_REQUEST:
    case ERROR_BAD_PARAM:
    case ERROR_BAD_FILE:
        return HTTP_STATUS_BAD_REQUEST;
    case ERROR_COMPILE:
        return UNPROCESSABLE;
    case ERROR_UNAUTHORIZED:
        return HTTP_STATUS_UNAUTHORIZED;
    case ERROR_FORBIDDEN:
        return HTTP_STATUS_FORBIDDEN;
    case ERROR_NOT_FOUND:
        return HTTP_STATUS_NOT_FOUND;
    case ERROR_CONFLICT:
        return HTTP_STATUS_CONFLICT;
    case ERROR_LIMIT:
        return HTTP_STATUS_REQ_ENTITY_TOO_LARGE;
    case ERROR_BUSY:
        return TOO_MANY_REQUESTS;
    case ERROR_OUT_OF_MEMORY:
    case ERROR_UNAVAILABLE:
        return HTTP_STATUS_SERVICE_UNAVAILABLE;
    default:
        return HTTP_STATUS_INTERNAL_SERVER_ERROR;
    }
}

struct exchange *exchange_create(struct connection *connection)
{
    exchange_close(connection);
    struct exchange *exchange = connection->exchange = NEW(struct exchange);
    exchange->connection = connection;
    exchange->server = connection->server;
    exchange->origin = access_allowed_origin(&exchange->server->options, connection->wsi);
    /* The library's own timeouts would cut off a long download. The connection's deadline holds. */
    lws_set_timeout(connection->wsi, NO_PENDING_TIMEOUT, 0);
    return exchange;
}

static void drop_body(struct exchange *exchange)
{
    if (exchange->body)
        exchange->server->upload_bytes -= exchange->body->size;
    blob_unref(exchange->body);
    exchange->body = NULL;
}

void exchange_close(struct connection *connection)
{
    struct exchange *exchange = connection->exchange;
    if (!exchange)
        return;
    blob_unref(exchange->parts);
    if (exchange->on_close)
        exchange->on_close(exchange);
    if (exchange->listener.hear)
        stream_unlisten(exchange->stream, &exchange->listener);
    stream_unref(exchange->stream);
    if (exchange->is_use)
        server_end_use(exchange->server);
    drop_body(exchange);
    free(exchange);
    connection->exchange = NULL;
}

/* The library does not read during a response, so it would spin on a socket that has closed. */
void exchange_pause(struct exchange *exchange)
{
    lws_rx_flow_control(exchange->connection->wsi, 0);
    connection_expect_nothing(exchange->connection);
}

static void hear_removal(void *context, const json_t *message, UNUSED const void *origin)
{
    struct exchange *exchange = context;
    if (!message_has_type(message, "removed"))
        return;
    exchange->is_removed = true;
    waker_wake(connection_waker(exchange->connection));
}

void respond_head(struct exchange *exchange, int status, const char *type, long long length,
                  const char *more_headers)
{
    struct connection *connection = exchange->connection;
    char framing[64] = "Connection: close";
    if (length >= 0)
        text_print(framing, sizeof framing, "Content-Length: %lld", length);
    if (length < 0 && exchange->stream) {
        exchange->listener = (struct stream_listener){hear_removal, exchange};
        stream_listen(exchange->stream, &exchange->listener);
    }
    char sharing[ORIGIN_SIZE + 128] = "";
    if (exchange->origin)
        text_print(sharing, sizeof sharing,
                   "Access-Control-Allow-Origin: %s\r\n"
                   "Access-Control-Expose-Headers: Retry-After\r\nVary: Origin\r\n",
                   exchange->origin);
    const char *caching =
        strstr(more_headers, "Cache-Control:") ? "" : "Cache-Control: no-store\r\n";
    send_queue_print(&connection->send_queue,
                     "HTTP/1.1 %d %s\r\nContent-Type: %s\r\n%s\r\n%s" COMMON_HEADERS "%s%s\r\n",
                     status, status_text(status), type, framing, caching, sharing, more_headers);
    drop_body(exchange);
    connection_expect_progress(connection);
    connection_wake(connection);
}

static void respond_with(struct exchange *exchange, int status, const char *type, struct blob *body,
                         const char *more_headers)
{
    respond_head(exchange, status, type, (long long)body->size, more_headers);
    if (!exchange->is_head)
        send_queue_add(&exchange->connection->send_queue, body);
}

void respond(struct exchange *exchange, int status, const char *type, struct blob *body)
{
    respond_with(exchange, status, type, body, "");
}

static void respond_json_with(struct exchange *exchange, int status, json_t *json,
                              const char *more_headers)
{
    struct blob *body = blob_from_json(json);
    respond_with(exchange, status, "application/json", body, more_headers);
    blob_unref(body);
    json_decref(json);
}

void respond_json(struct exchange *exchange, int status, json_t *json)
{
    respond_json_with(exchange, status, json, "");
}

void respond_refusal(struct exchange *exchange, int status, const char *more_headers,
                     const struct error *error)
{
    exchange->server->refusals++;
    json_t *json =
        json_pack("{ss ss}", "code", error_code_name(error->code), "message", error->message);
    respond_json_with(exchange, status, json, more_headers);
}

void respond_error(struct exchange *exchange, const struct error *error)
{
    const char *header = error->code == ERROR_UNAUTHORIZED ? "WWW-Authenticate: Bearer\r\n"
                         : error->code == ERROR_BUSY       ? "Retry-After: 1\r\n"
                                                           : "";
    respond_refusal(exchange, status_of(error->code), header, error);
}

/* -1 unless it is a plain number, and the only word on how long the body is. */
static long long content_length(struct lws *wsi)
{
    char text[19];
    if (lws_hdr_copy(wsi, text, sizeof text, WSI_TOKEN_HTTP_CONTENT_LENGTH) <= 0 ||
        text[strspn(text, "0123456789")] != '\0' ||
        lws_hdr_total_length(wsi, WSI_TOKEN_HTTP_TRANSFER_ENCODING) > 0)
        return -1;
    return strtoll(text, NULL, 10);
}

void exchange_read_body(struct exchange *exchange, size_t limit, const char *flag,
                        exchange_handler *on_body)
{
    struct connection *connection = exchange->connection;
    struct server *server = exchange->server;
    long long length = content_length(connection->wsi);
    struct error error;
    if (length < 0) {
        error_set(&error, ERROR_BAD_REQUEST, "the body needs a Content-Length, and no chunks");
        respond_refusal(exchange, HTTP_STATUS_LENGTH_REQUIRED, "Connection: close\r\n", &error);
    } else if ((size_t)length > limit) {
        error_set(&error, ERROR_LIMIT,
                  "a body of %lld bytes is over the limit of %zu; %s raises it", length, limit,
                  flag);
        respond_error(exchange, &error);
    } else if ((size_t)length > server->options.limits.message_size &&
               (server->upload_bytes + length) / 2 > server->options.limits.upload_size) {
        error_set(&error, ERROR_BUSY, "too many bytes are being uploaded; try again shortly");
        respond_error(exchange, &error);
    } else if (!(exchange->body = blob_create(length, &error))) {
        respond_error(exchange, &error);
    } else {
        server->upload_bytes += length;
        exchange->on_body = on_body;
        connection_expect_progress(connection);
        if (length > 0 && lws_hdr_total_length(connection->wsi, WSI_TOKEN_HTTP_EXPECT) > 0) {
            send_queue_print(&connection->send_queue, "HTTP/1.1 100 Continue\r\n\r\n");
            connection_wake(connection);
        }
    }
}

void exchange_receive(struct exchange *exchange, const void *bytes, size_t size)
{
    if (!exchange->on_body || size == 0 || size > exchange->body->size - exchange->received)
        return;
    memcpy(exchange->body->data + exchange->received, bytes, size);
    /* A trickle is no progress. */
    if ((exchange->received + size) / LEAST_PROGRESS > exchange->received / LEAST_PROGRESS)
        connection_expect_progress(exchange->connection);
    exchange->received += size;
}

void exchange_finish_body(struct exchange *exchange)
{
    exchange_handler *on_body = exchange->on_body;
    exchange->on_body = NULL;
    if (on_body) {
        send_queue_free(
            &exchange->connection->send_queue); /* a 100 Continue that is no longer needed */
        on_body(exchange);
    }
}

bool exchange_write(struct exchange *exchange)
{
    struct connection *connection = exchange->connection;
    struct send_queue *queue = &connection->send_queue;
    if (send_queue_is_empty(queue) && exchange->is_removed)
        return false;
    if (send_queue_is_empty(queue) && exchange->refill)
        exchange->refill(exchange);
    if (send_queue_is_empty(queue))
        return true;
    if (!send_queue_write(queue, connection->wsi, SEND_HTTP))
        return false;
    if (exchange->on_body)
        return true;
    connection_expect_progress(connection);
    if (!send_queue_is_empty(queue))
        return true;
    if (exchange->refill) {
        connection_wake(connection);
        return true;
    }
    exchange_close(connection);
    connection_dismiss(connection);
    return lws_http_transaction_completed(connection->wsi) == 0;
}
