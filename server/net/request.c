#include "net/request.h"

#include "base/memory.h"

/* Nothing restricts framing: notebooks embed the page, and without the token it is empty. */
#define COMMON_HEADERS                                                                             \
    "Cache-Control: no-store\r\n"                                                                  \
    "X-Content-Type-Options: nosniff\r\n"                                                          \
    "Referrer-Policy: same-origin\r\n"                                                             \
    "Content-Security-Policy: default-src 'self'; img-src 'self' blob: data:; "                    \
    "object-src 'none'; base-uri 'none'; form-action 'none'\r\n"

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
    case ERROR_OUT_OF_MEMORY:
    case ERROR_UNAVAILABLE:
        return HTTP_STATUS_SERVICE_UNAVAILABLE;
    default:
        return HTTP_STATUS_INTERNAL_SERVER_ERROR;
    }
}

struct request *request_create(struct connection *connection)
{
    request_close(connection);
    struct request *request = connection->request = NEW(struct request);
    request->connection = connection;
    request->server = connection->server;
    /* The library's own timeouts would cut off a long download. The connection's deadline holds. */
    lws_set_timeout(connection->wsi, NO_PENDING_TIMEOUT, 0);
    return request;
}

static void drop_body(struct request *request)
{
    if (request->body)
        request->server->upload_bytes -= request->body->size;
    blob_unref(request->body);
    request->body = NULL;
}

void request_close(struct connection *connection)
{
    struct request *request = connection->request;
    if (!request)
        return;
    if (request->on_close)
        request->on_close(request);
    drop_body(request);
    free(request);
    connection->request = NULL;
}

/* The library does not read during a response, so it would spin on a socket that has closed. */
void request_pause(struct request *request)
{
    lws_rx_flow_control(request->connection->wsi, 0);
    connection_expect_nothing(request->connection);
}

void respond_head(struct request *request, int status, const char *type, long long length,
                  const char *more_headers)
{
    struct connection *connection = request->connection;
    char framing[64] = "Connection: close";
    if (length >= 0)
        text_print(framing, sizeof framing, "Content-Length: %lld", length);
    spool_print(&connection->spool,
                "HTTP/1.1 %d %s\r\nContent-Type: %s\r\n%s\r\n" COMMON_HEADERS "%s\r\n", status,
                status_text(status), type, framing, more_headers);
    drop_body(request);
    connection_expect_progress(connection);
    connection_wake(connection);
}

static void respond_with(struct request *request, int status, const char *type, struct blob *body,
                         const char *more_headers)
{
    respond_head(request, status, type, (long long)body->size, more_headers);
    if (!request->is_head)
        spool_add(&request->connection->spool, body);
}

void respond(struct request *request, int status, const char *type, struct blob *body)
{
    respond_with(request, status, type, body, "");
}

static void respond_json_with(struct request *request, int status, json_t *json,
                              const char *more_headers)
{
    struct blob *body = blob_from_json(json);
    respond_with(request, status, "application/json", body, more_headers);
    blob_unref(body);
    json_decref(json);
}

void respond_json(struct request *request, int status, json_t *json)
{
    respond_json_with(request, status, json, "");
}

void respond_refusal(struct request *request, int status, const char *more_headers,
                     const struct error *error)
{
    request->server->refusals++;
    json_t *json =
        json_pack("{ss ss}", "code", error_code_name(error->code), "message", error->message);
    respond_json_with(request, status, json, more_headers);
}

void respond_error(struct request *request, const struct error *error)
{
    const char *challenge = error->code == ERROR_UNAUTHORIZED ? "WWW-Authenticate: Bearer\r\n" : "";
    respond_refusal(request, status_of(error->code), challenge, error);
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

void request_read_body(struct request *request, size_t limit, const char *flag,
                       request_handler *on_body)
{
    struct connection *connection = request->connection;
    struct server *server = request->server;
    long long length = content_length(connection->wsi);
    struct error error;
    if (length < 0) {
        error_set(&error, ERROR_BAD_REQUEST, "the body needs a Content-Length, and no chunks");
        respond_refusal(request, HTTP_STATUS_LENGTH_REQUIRED, "Connection: close\r\n", &error);
    } else if ((size_t)length > limit) {
        error_set(&error, ERROR_LIMIT,
                  "a body of %lld bytes is over the limit of %zu; %s raises it", length, limit,
                  flag);
        respond_error(request, &error);
    } else if ((size_t)length > server->options.limits.message_size &&
               (server->upload_bytes + length) / 2 > server->options.limits.upload_size) {
        error_set(&error, ERROR_LIMIT, "too many bytes are being uploaded; try again shortly");
        respond_refusal(request, TOO_MANY_REQUESTS, "Retry-After: 1\r\n", &error);
    } else if (!(request->body = blob_create(length, &error))) {
        respond_error(request, &error);
    } else {
        server->upload_bytes += length;
        request->on_body = on_body;
        connection_expect_progress(connection);
        if (length > 0 && lws_hdr_total_length(connection->wsi, WSI_TOKEN_HTTP_EXPECT) > 0) {
            spool_print(&connection->spool, "HTTP/1.1 100 Continue\r\n\r\n");
            connection_wake(connection);
        }
    }
}

void request_receive(struct request *request, const void *bytes, size_t size)
{
    if (!request->on_body || size == 0 || size > request->body->size - request->received)
        return;
    memcpy(request->body->data + request->received, bytes, size);
    /* A trickle is no progress. */
    if ((request->received + size) / SPOOL_FRAGMENT > request->received / SPOOL_FRAGMENT)
        connection_expect_progress(request->connection);
    request->received += size;
}

void request_finish_body(struct request *request)
{
    request_handler *on_body = request->on_body;
    request->on_body = NULL;
    if (on_body) {
        spool_free(&request->connection->spool); /* a 100 Continue that is no longer needed */
        on_body(request);
    }
}

bool request_write(struct request *request)
{
    struct connection *connection = request->connection;
    struct spool *spool = &connection->spool;
    if (spool_is_empty(spool) && request->refill)
        request->refill(request);
    if (spool_is_empty(spool))
        return true;
    if (!spool_write(spool, connection->wsi, LWS_WRITE_HTTP))
        return false;
    if (request->on_body)
        return true;
    connection_expect_progress(connection);
    if (!spool_is_empty(spool))
        return true;
    if (request->refill) {
        connection_wake(connection);
        return true;
    }
    request_close(connection);
    connection_dismiss(connection);
    return lws_http_transaction_completed(connection->wsi) == 0;
}
