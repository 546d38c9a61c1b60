#include "cli/http_client.h"

#include <libwebsockets.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "net/server.h"

enum {
    SILENCE_SECONDS = 120, /* a snapshot of a large file may take long to begin */
    MOST_TRIES = 30,       /* a second apart */
    READ_SIZE = 64 << 10,
    MOST_JSON_BYTES = 64 << 20,
};

struct transfer {
    const struct http_server *server;
    const struct http_request *request;
    char *body; /* of the request, or NULL */
    int status;
    char *answer;
    size_t answer_size;
    bool is_over, is_complete;
    struct error error;
};

static bool add_header(struct lws *wsi, const char *name, char *value, uint8_t **at, uint8_t *end)
{
    int failure = lws_add_http_header_by_name(wsi, (const uint8_t *)name, (const uint8_t *)value,
                                              (int)strlen(value), at, end);
    free(value);
    return !failure;
}

static bool add_headers(struct transfer *transfer, struct lws *wsi, uint8_t **at, size_t room)
{
    uint8_t *end = *at + room;
    const char *token = transfer->server->token;
    if (token && !add_header(wsi, "Authorization:", text_format("Bearer %s", token), at, end))
        return false;
    if (!transfer->body)
        return true;
    lws_client_http_body_pending(wsi, true);
    lws_callback_on_writable(wsi);
    return add_header(wsi, "Content-Type:", text_format("application/json"), at, end) &&
           add_header(wsi, "Content-Length:", text_format("%zu", strlen(transfer->body)), at, end);
}

static bool write_body(struct transfer *transfer, struct lws *wsi)
{
    size_t size = strlen(transfer->body);
    uint8_t *buffer = memory_zeroed(1, LWS_PRE + size);
    memcpy(buffer + LWS_PRE, transfer->body, size);
    lws_client_http_body_pending(wsi, false);
    bool ok = lws_write(wsi, buffer + LWS_PRE, size, LWS_WRITE_HTTP_FINAL) >= 0;
    free(buffer);
    return ok;
}

static bool read_more(struct lws *wsi)
{
    char buffer[LWS_PRE + READ_SIZE], *at = buffer + LWS_PRE;
    int size = READ_SIZE;
    lws_set_timeout(wsi, PENDING_TIMEOUT_USER_OK, SILENCE_SECONDS);
    return lws_http_client_read(wsi, &at, &size) >= 0;
}

static bool take_bytes(struct transfer *transfer, const void *bytes, size_t size)
{
    if (transfer->request->file && transfer->status == HTTP_STATUS_OK)
        return file_writer_write(transfer->request->file, bytes, size, &transfer->error);
    transfer->answer = memory_resize(transfer->answer, transfer->answer_size + size + 1, 1);
    memcpy(transfer->answer + transfer->answer_size, bytes, size);
    transfer->answer_size += size;
    return transfer->answer_size <= MOST_JSON_BYTES;
}

/* False closes the connection. */
static bool handle(struct transfer *transfer, struct lws *wsi, enum lws_callback_reasons reason,
                   void *in, size_t size)
{
    switch (reason) {
    case LWS_CALLBACK_CLIENT_APPEND_HANDSHAKE_HEADER:
        return add_headers(transfer, wsi, in, size);
    case LWS_CALLBACK_CLIENT_HTTP_WRITEABLE:
        return !transfer->body || write_body(transfer, wsi);
    case LWS_CALLBACK_ESTABLISHED_CLIENT_HTTP:
        transfer->status = (int)lws_http_client_http_response(wsi);
        return true;
    case LWS_CALLBACK_RECEIVE_CLIENT_HTTP:
        return read_more(wsi);
    case LWS_CALLBACK_RECEIVE_CLIENT_HTTP_READ:
        return take_bytes(transfer, in, size);
    case LWS_CALLBACK_COMPLETED_CLIENT_HTTP:
        transfer->is_complete = transfer->is_over = true;
        return true;
    case LWS_CALLBACK_CLIENT_CONNECTION_ERROR:
        error_set(&transfer->error, ERROR_UNAVAILABLE, "cannot reach %.*s: %s",
                  (int)strcspn(transfer->server->url, "?#"), transfer->server->url,
                  in ? (char *)in : "the connection failed");
        transfer->is_over = true;
        return true;
    case LWS_CALLBACK_CLOSED_CLIENT_HTTP:
        transfer->is_over = true;
        return true;
    default:
        return true;
    }
}

static int hear(struct lws *wsi, enum lws_callback_reasons reason, UNUSED void *user, void *in,
                size_t size)
{
    if (!wsi)
        return 0;
    struct transfer *transfer = lws_context_user(lws_get_context(wsi));
    bool was_over = transfer->is_over, ok = handle(transfer, wsi, reason, in, size);
    if (transfer->is_over && !was_over) /* or else lws_service() may go back to sleep */
        lws_cancel_service(lws_get_context(wsi));
    return ok ? 0 : -1;
}

static struct lws_context *create_context(struct transfer *transfer, bool is_secure)
{
    static const struct lws_protocols protocols[] = {{"http", hear}, {0}};
    unsetenv("http_proxy"); /* which the library would obey, even for loopback */
    server_log_library_errors();
    return lws_create_context(&(struct lws_context_creation_info){
        .options = is_secure ? LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT : 0,
        .port = CONTEXT_PORT_NO_LISTEN,
        .protocols = protocols,
        .user = transfer,
        .gid = -1,
        .uid = -1,
        .timeout_secs = SILENCE_SECONDS,
        .fd_limit_per_thread = 8,
    });
}

static void run(struct transfer *transfer)
{
    const struct http_server *server = transfer->server;
    const char *scheme, *folder, *authority = strstr(server->url, "//") + 2;
    char *url = text_format("%.*s", (int)strcspn(server->url, "?#"), server->url);
    char *host = text_format("%.*s", (int)strcspn(authority, "/?#"), authority);
    struct lws_client_connect_info info = {.host = host,
                                           .method = transfer->request->method,
                                           .local_protocol_name = "http",
                                           .alpn = "http/1.1"};
    bool is_url = lws_parse_uri(url, &scheme, &info.address, &info.port, &folder) == 0;
    bool is_secure = is_url && strcmp(scheme, "https") == 0;
    folder = is_url && strcmp(folder, "/") != 0 ? folder : "";
    bool lacks_slash = folder[0] && strchr(folder, '\0')[-1] != '/';
    char *path = text_format("/%s%s%s", folder, lacks_slash ? "/" : "", transfer->request->path);
    int trust = LCCSCF_ALLOW_SELFSIGNED | LCCSCF_SKIP_SERVER_CERT_HOSTNAME_CHECK |
                LCCSCF_ALLOW_EXPIRED | LCCSCF_ALLOW_INSECURE;
    info.path = path;
    info.ssl_connection = LCCSCF_HTTP_NO_FOLLOW_REDIRECT |
                          (is_secure ? LCCSCF_USE_SSL | (server->is_own ? trust : 0) : 0);
    info.context = is_url ? create_context(transfer, is_secure) : NULL;
    if (info.context && lws_client_connect_via_info(&info))
        while (!transfer->is_over && lws_service(info.context, 0) >= 0)
            continue;
    if (info.context)
        lws_context_destroy(info.context);
    free(path);
    free(host);
    free(url);
}

static void read_refusal(const json_t *answer, struct error *error)
{
    const char *name = json_string_value(json_object_get(answer, "code"));
    enum error_code code = ERROR_BAD_REQUEST;
    while (code < ERROR_SYSTEM && (!name || strcmp(name, error_code_name(code)) != 0))
        code++;
    error_set(error, code, "%s", json_string_value(json_object_get(answer, "message")));
}

static json_t *read_answer(const struct transfer *transfer, struct error *error)
{
    const char *url = transfer->server->url;
    int url_length = (int)strcspn(url, "?#");
    bool is_ok = transfer->is_complete && transfer->status == HTTP_STATUS_OK;
    if (is_ok && transfer->request->file)
        return json_null();
    json_t *answer =
        transfer->answer ? json_loadb(transfer->answer, transfer->answer_size, 0, NULL) : NULL;
    if (is_ok && answer)
        return answer;
    if (json_is_string(json_object_get(answer, "message")))
        read_refusal(answer, error);
    else if (transfer->error.code)
        *error = transfer->error;
    else if (!transfer->is_complete && transfer->status <= HTTP_STATUS_OK)
        error_set(error, ERROR_UNAVAILABLE, "%.*s did not answer in full", url_length, url);
    else
        error_set(error, ERROR_UNAVAILABLE, "%.*s is no Farglass server: it answered HTTP %d",
                  url_length, url, transfer->status);
    json_decref(answer);
    return NULL;
}

json_t *http_ask(const struct http_server *server, const struct http_request *request,
                 struct error *error)
{
    enum { TOO_MANY_REQUESTS = 429 };
    for (int tries = 1;; tries++) {
        struct transfer transfer = {server, request, json_dumps(request->body, JSON_COMPACT)};
        run(&transfer);
        json_t *answer = read_answer(&transfer, error);
        free(transfer.body);
        free(transfer.answer);
        if (transfer.status != TOO_MANY_REQUESTS || tries == MOST_TRIES)
            return answer;
        sleep(1);
    }
}
