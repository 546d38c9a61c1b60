#include "net/routes.h"

#include "base/clock.h"
#include "base/memory.h"
#include "net/page.h"
#include "net/plots.h"
#include "net/video_mp4.h"

#define STREAM_PREFIX "/api/streams/"

enum { PATH_SIZE = STREAM_NAME_SIZE + 256 };

/* Only a request that could not become a WebSocket gets here. */
static void refuse_socket(struct exchange *exchange)
{
    struct error error;
    error_set(&error, ERROR_BAD_REQUEST,
              "this is a WebSocket with the subprotocol " SUBPROTOCOL
              "; a proxy must pass on the Upgrade and Connection headers");
    respond_error(exchange, &error);
}

// clang-format off
static const struct route {
    const char *path; /* one with no leading slash follows a stream's name */
    exchange_handler *get, *post, *delete;
    bool is_public;
} routes[] = {
    {"/healthz", .get = serve_health, .is_public = true},
    {"/metrics", .get = serve_metrics},
    {"/api/access", .get = serve_access},
    {"/api/tickets", .post = issue_ticket},
    {"/api/tickets/request", .get = issue_request_ticket},
    {"/api/tickets/redeem", .post = receive_ticket, .is_public = true},
    {"/api/streams", .get = serve_streams},
    {"", .delete = remove_stream},
    {"params", .get = serve_params, .post = receive_params},
    {"frame.png", .get = serve_png},
    {"frame.jpg", .get = serve_jpeg},
    {"frame.npy", .get = serve_npy},
    {"data.npy", .get = serve_data},
    {"plots", .get = serve_plots},
    {"plots.csv", .get = serve_plots_csv},
    {"charts", .get = serve_charts},
    {"frame", .post = receive_frame},
    {"mjpeg", .get = serve_mjpeg},
    {"video.mp4", .get = serve_video_mp4},
    {"ws", .get = refuse_socket},
};
// clang-format on

static const struct route *route_at(const char *path)
{
    for (int i = 0; i < COUNT_OF(routes); i++)
        if (strcmp(routes[i].path, path) == 0)
            return &routes[i];
    return NULL;
}

static bool find_stream(struct exchange *exchange, const char *name, int length, bool may_create,
                        struct error *error)
{
    text_print(exchange->name, sizeof exchange->name, "%.*s", length, name);
    bool is_intact =
        strlen(exchange->name) == (size_t)length && memcmp(exchange->name, name, length) == 0;
    exchange->stream = is_intact ? engine_open(exchange->server->engine, exchange->name) : NULL;
    if (exchange->stream)
        strcpy(exchange->name, stream_name(exchange->stream)); /* it may have been the label */
    if (exchange->stream || (may_create && is_intact && stream_name_is_valid(exchange->name)))
        return true;
    if (may_create)
        return FAIL(error, ERROR_BAD_REQUEST,
                    "a stream's name is 1 to 64 letters and digits of any script, _ and -");
    return FAIL(error, ERROR_NOT_FOUND, "there is no stream named \"%.*s\"", length, name);
}

static const struct route *find_route(struct exchange *exchange, const char *path,
                                      struct error *error)
{
    const char *name = text_starts_with(path, STREAM_PREFIX) ? path + strlen(STREAM_PREFIX) : NULL;
    const char *end = !name ? NULL : strchr(name, '/') ? strrchr(name, '/') : strchr(name, '\0');
    const struct route *route = path[0] != '/' ? NULL : route_at(!end ? path : *end ? end + 1 : "");
    if (!route)
        error_set(error, ERROR_NOT_FOUND, "there is nothing at %s", path);
    if (!route || !name)
        return route;
    bool may_create = route->post == receive_frame;
    return find_stream(exchange, name, (int)(end - name), may_create, error) ? route : NULL;
}

static bool check_host(struct connection *connection, struct error *error)
{
    const struct server *server = connection->server;
    return server->options.token || !server->address.is_loopback ||
           access_check_host(&server->options, connection->wsi, error);
}

/* The ticket is not spent yet, since a refused WebSocket is authorized again to find the reason. */
static enum role find_ticket(struct exchange *exchange)
{
    struct server *server = exchange->server;
    char text[SECRET_LENGTH + 2];
    const char *offered = url_argument(exchange->connection->wsi, "ticket", text, sizeof text);
    if ((exchange->ticket = tickets_find(&server->owner_tickets, offered, clock_now())))
        return ROLE_CONTROL;
    exchange->ticket = tickets_find(&server->guest_tickets, offered, clock_now());
    return exchange->ticket ? ROLE_VIEW : ROLE_NONE;
}

/* A public route takes none of the places of those with a token. */
static const struct route *authorize(struct exchange *exchange, const char *path, bool only_reads,
                                     struct error *error)
{
    const struct server_options *options = &exchange->server->options;
    struct lws *wsi = exchange->connection->wsi;
    const struct route *route = route_at(path);
    if (route && route->is_public)
        return only_reads || access_check_origin(options, wsi, error) ? route : NULL;
    exchange->role = access_role(options, wsi);
    if (exchange->role == ROLE_NONE && only_reads)
        exchange->role = find_ticket(exchange);
    if (exchange->role == ROLE_NONE) {
        error_set(error, ERROR_UNAUTHORIZED,
                  "this needs the server's token, as Authorization: Bearer or ?access_token=");
        return NULL;
    }
    if (exchange->role == ROLE_VIEW && !only_reads) {
        error_set(error, ERROR_FORBIDDEN, "the view token cannot change anything");
        return NULL;
    }
    route = find_route(exchange, path, error);
    bool heeds_origin = !only_reads || (route && route->get == refuse_socket);
    if (!route || (heeds_origin && !access_check_origin(options, wsi, error)))
        return NULL;
    return connection_admit(exchange->connection, error) ? route : NULL;
}

static int read_target(struct lws *wsi, char path[PATH_SIZE])
{
    char *target = "";
    int length = 0, method = lws_http_get_uri_and_method(wsi, &target, &length);
    snprintf(path, PATH_SIZE, "%.*s", length, target); /* not repaired, or two names could meet */
    return method;
}

static void dispatch(struct exchange *exchange, const struct route *route, int method,
                     const char *path)
{
    exchange->is_use = exchange->name[0];
    if (exchange->is_use)
        server_begin_use(exchange->server);
    if ((method == LWSHUMETH_GET || method == LWSHUMETH_HEAD) && route->get) {
        route->get(exchange);
    } else if (method == LWSHUMETH_POST && route->post) {
        route->post(exchange);
    } else if (method == LWSHUMETH_DELETE && route->delete) {
        route->delete (exchange);
    } else {
        const char *allow = route->delete ? "Allow: DELETE\r\n"
                            : !route->get ? "Allow: POST\r\n"
                            : route->post ? "Allow: GET, HEAD, POST\r\n"
                                          : "Allow: GET, HEAD\r\n";
        struct error error;
        error_set(&error, ERROR_BAD_REQUEST, "%s does not take this method", path);
        respond_refusal(exchange, HTTP_STATUS_METHOD_NOT_ALLOWED, allow, &error);
    }
}

/* A browser asks this, with no token, before it lets another site's page send one. */
static void serve_preflight(struct exchange *exchange)
{
    struct error error;
    if (access_check_origin(&exchange->server->options, exchange->connection->wsi, &error))
        respond_head(exchange, HTTP_STATUS_OK, "text/plain", 0,
                     "Access-Control-Allow-Methods: GET, HEAD, POST, DELETE\r\n"
                     "Access-Control-Allow-Headers: Authorization, Content-Type\r\n"
                     "Access-Control-Allow-Private-Network: true\r\n"
                     "Access-Control-Max-Age: 600\r\n");
    else
        respond_error(exchange, &error);
}

void routes_serve(struct connection *connection)
{
    struct exchange *exchange = exchange_create(connection);
    char path[PATH_SIZE];
    int method = read_target(connection->wsi, path);
    exchange->is_head = method == LWSHUMETH_HEAD;
    bool only_reads = method == LWSHUMETH_GET || exchange->is_head;
    struct error error;
    bool is_own_host = check_host(connection, &error);
    if (is_own_host && only_reads && page_serve(exchange, path))
        return;
    if (is_own_host && method == LWSHUMETH_OPTIONS &&
        lws_hdr_total_length(connection->wsi, WSI_TOKEN_ORIGIN) > 0) {
        serve_preflight(exchange);
        return;
    }
    const struct route *route = is_own_host ? authorize(exchange, path, only_reads, &error) : NULL;
    ticket_spend(exchange->ticket);
    if (route)
        dispatch(exchange, route, method, path);
    else
        respond_error(exchange, &error);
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
    bool is_allowed = route && route->get == refuse_socket;
    if (is_allowed)
        ticket_spend(exchange.ticket);
    *stream = is_allowed ? stream_ref(exchange.stream) : NULL;
    *role = exchange.role;
    stream_unref(exchange.stream);
    return is_allowed;
}
