#include "net/routes.h"

#include "base/embedded.h"
#include "base/file.h"
#include "base/memory.h"
#include "net/control.h"

#define STREAM_PREFIX "/api/streams/"

enum { PATH_SIZE = 256 };

static void serve_health(struct exchange *exchange)
{
    struct error error;
    if (engine_is_healthy(exchange->server->engine)) {
        respond_json(exchange, HTTP_STATUS_OK, json_pack("{ss}", "status", "ok"));
        return;
    }
    error_set(&error, ERROR_UNAVAILABLE, "rendering hangs");
    respond_error(exchange, &error);
}

static void serve_access(struct exchange *exchange)
{
    respond_json(exchange, HTTP_STATUS_OK,
                 json_pack("{sb ss?}", "can_control", exchange->role == ROLE_CONTROL, "view_token",
                           exchange->server->options.view_token));
}

static void serve_streams(struct exchange *exchange)
{
    json_t *list = json_array();
    struct stream *stream;
    for (int i = 0; (stream = engine_stream(exchange->server->engine, i)); i++)
        json_array_append_new(list, stream_summary(stream));
    respond_json(exchange, HTTP_STATUS_OK, list);
}

static void serve_params(struct exchange *exchange)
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

static void receive_params(struct exchange *exchange)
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
        respond_refusal(exchange, TOO_MANY_REQUESTS, "Retry-After: 1\r\n", &error);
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

static void serve_png(struct exchange *exchange)
{
    serve_snapshot(exchange, SNAPSHOT_PNG);
}

static void serve_jpeg(struct exchange *exchange)
{
    serve_snapshot(exchange, SNAPSHOT_JPEG);
}

static void serve_npy(struct exchange *exchange)
{
    serve_snapshot(exchange, SNAPSHOT_NPY);
}

static void post_frame(struct exchange *exchange)
{
    struct reply reply;
    if (await_answer(exchange, SNAPSHOT_PNG, &reply))
        engine_post(exchange->server->engine, exchange->name, exchange->body, reply);
}

static void receive_frame(struct exchange *exchange)
{
    exchange_read_body(exchange, exchange->server->options.limits.upload_size, "--max-upload",
                       post_frame);
}

/* Only a request that could not become a WebSocket gets here. */
static void refuse_socket(struct exchange *exchange)
{
    struct error error;
    error_set(&error, ERROR_BAD_REQUEST,
              "this is a WebSocket with the subprotocol " SUBPROTOCOL
              "; a proxy must pass on the Upgrade and Connection headers");
    respond_error(exchange, &error);
}

static const struct route {
    const char *path; /* one with no leading slash follows a stream's name */
    exchange_handler *get, *post;
} routes[] = {
    {"/metrics", .get = serve_metrics},     {"/api/access", .get = serve_access},
    {"/api/streams", .get = serve_streams}, {"params", .get = serve_params, .post = receive_params},
    {"frame.png", .get = serve_png},        {"frame.jpg", .get = serve_jpeg},
    {"frame.npy", .get = serve_npy},        {"frame", .post = receive_frame},
    {"mjpeg", .get = serve_mjpeg},          {"ws", .get = refuse_socket},
};

static const struct route *find_route(struct exchange *exchange, const char *path,
                                      struct error *error)
{
    const char *name = text_starts_with(path, STREAM_PREFIX) ? path + strlen(STREAM_PREFIX) : NULL;
    const char *slash = name ? strchr(name, '/') : NULL;
    const struct route *route = routes;
    while (route < routes + COUNT_OF(routes) && strcmp(route->path, slash ? slash + 1 : path) != 0)
        route++;
    if (route == routes + COUNT_OF(routes)) {
        error_set(error, ERROR_NOT_FOUND, "there is nothing at %s", path);
        return NULL;
    }
    if (!slash)
        return route;

    bool may_create = route->post == receive_frame;
    int length = (int)(slash - name);
    text_print(exchange->name, sizeof exchange->name, "%.*s", length, name);
    bool is_valid = length < NAME_SIZE && name_is_valid(exchange->name);
    exchange->stream = is_valid ? engine_find(exchange->server->engine, exchange->name) : NULL;
    if (exchange->stream || (may_create && is_valid))
        return route;
    if (may_create)
        error_set(error, ERROR_BAD_REQUEST, "a stream's name is 1 to 64 letters, digits, _ and -");
    else
        error_set(error, ERROR_NOT_FOUND, "there is no stream named \"%.*s\"", length, name);
    return NULL;
}

static bool check_host(struct connection *connection, struct error *error)
{
    const struct server *server = connection->server;
    return server->options.token || !server->address.is_loopback ||
           access_check_host(&server->options, connection->wsi, error);
}

/* For all but the public routes. */
static const struct route *authorize(struct exchange *exchange, const char *path, bool only_reads,
                                     struct error *error)
{
    const struct server_options *options = &exchange->server->options;
    struct lws *wsi = exchange->connection->wsi;
    exchange->role = access_role(options, wsi);
    if (exchange->role == ROLE_NONE) {
        error_set(error, ERROR_UNAUTHORIZED,
                  "this needs the server's token, as Authorization: Bearer or ?access_token=");
        return NULL;
    }
    if (exchange->role == ROLE_VIEW && !only_reads) {
        error_set(error, ERROR_FORBIDDEN, "the view token cannot change anything");
        return NULL;
    }
    const struct route *route = find_route(exchange, path, error);
    bool heeds_origin = !only_reads || (route && route->get == refuse_socket);
    if (!route || (heeds_origin && !access_check_origin(options, wsi, error)))
        return NULL;
    return connection_admit(exchange->connection, error) ? route : NULL;
}

/* False if the page has no such file. */
static bool serve_page(struct exchange *exchange, const char *path)
{
    static const char *const types[][2] = {
        {".html", "text/html; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".svg", "image/svg+xml"},
    };
    char name[PATH_SIZE + sizeof "web"];
    text_print(name, sizeof name, "web%s", strcmp(path, "/") == 0 ? "/index.html" : path);
    const struct embedded *file = embedded_find(name);
    for (int i = 0; file && i < COUNT_OF(types); i++)
        if (path_has_extension(name, types[i][0])) {
            struct blob *body = blob_wrap((void *)file->data, file->end - file->data, NULL, NULL);
            respond(exchange, HTTP_STATUS_OK, types[i][1], body);
            blob_unref(body);
            return true;
        }
    return false;
}

static int read_target(struct lws *wsi, char path[PATH_SIZE])
{
    char *target = "";
    int length = 0, method = lws_http_get_uri_and_method(wsi, &target, &length);
    text_print(path, PATH_SIZE, "%.*s", length, target);
    return method;
}

void routes_serve(struct connection *connection)
{
    struct exchange *exchange = exchange_create(connection);
    char path[PATH_SIZE];
    int method = read_target(connection->wsi, path);
    exchange->is_head = method == LWSHUMETH_HEAD;
    bool only_reads = method == LWSHUMETH_GET || exchange->is_head;
    struct error error;
    const struct route *route;
    if (!check_host(connection, &error)) {
        respond_error(exchange, &error);
        return;
    }
    if (only_reads && strcmp(path, "/healthz") == 0) {
        serve_health(exchange);
    } else if (only_reads && serve_page(exchange, path)) {
        return;
    } else if (!(route = authorize(exchange, path, only_reads, &error))) {
        respond_error(exchange, &error);
    } else if (only_reads && route->get) {
        route->get(exchange);
    } else if (method == LWSHUMETH_POST && route->post) {
        route->post(exchange);
    } else {
        const char *allow = !route->get   ? "Allow: POST\r\n"
                            : route->post ? "Allow: GET, HEAD, POST\r\n"
                                          : "Allow: GET, HEAD\r\n";
        error_set(&error, ERROR_BAD_REQUEST, "%s does not take this method", path);
        respond_refusal(exchange, HTTP_STATUS_METHOD_NOT_ALLOWED, allow, &error);
    }
}

static bool offers_subprotocol(struct lws *wsi)
{
    char offer[PATH_SIZE];
    int length = lws_hdr_copy(wsi, offer, sizeof offer, WSI_TOKEN_PROTOCOL);
    return length == 0 || (length > 0 && strstr(offer, SUBPROTOCOL));
}

bool routes_allow_socket(struct connection *connection, struct stream **stream, enum role *role)
{
    struct exchange exchange = {.connection = connection, .server = connection->server};
    char path[PATH_SIZE];
    struct error error;
    if (read_target(connection->wsi, path) != LWSHUMETH_GET || !check_host(connection, &error) ||
        !offers_subprotocol(connection->wsi))
        return false;
    const struct route *route = authorize(&exchange, path, true, &error);
    *stream = exchange.stream;
    *role = exchange.role;
    return route && route->get == refuse_socket;
}
