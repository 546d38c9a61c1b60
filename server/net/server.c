/* libwebsockets' context, and the thread that serves it. */
#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "net/connection.h"
#include "net/events.h"

enum {
    SPARE_DESCRIPTORS = 256,     /* for the GPU's driver, files and publishers */
    MAX_HEADER_BYTES = 32 << 10, /* a notebook server's cookies can pass the default of 4 KB */
    READ_SIZE = 64 << 10,
    PING_SECONDS = 25, /* proxies close a WebSocket that is silent for a minute, some for half */
    LONGEST_TIMEOUT = 3600,
};

#define OR_DEFAULT(value, fallback) ((value) > 0 ? (value) : (fallback))

static struct server_limits complete_limits(struct server_limits given)
{
    return (struct server_limits){
        .connections = OR_DEFAULT(given.connections, 1024),
        .message_size = OR_DEFAULT(given.message_size, 64 << 10),
        .message_depth = OR_DEFAULT(given.message_depth, 16),
        .message_rate = OR_DEFAULT(given.message_rate, 2000),
        .upload_size = OR_DEFAULT(given.upload_size, 512 << 20),
        .snapshots = OR_DEFAULT(given.snapshots, 128),
        .snapshot_bytes = OR_DEFAULT(given.snapshot_bytes, 128 << 20),
        .timeout = MIN(OR_DEFAULT(given.timeout, 20), LONGEST_TIMEOUT),
    };
}

/* The usual limit of 1024 is too low, and the library sizes its tables by a container's billion. */
static bool fit_descriptors(struct server_limits *limits, struct error *error)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return FAIL(error, ERROR_SYSTEM, "cannot read the limit on open files: %m");
    rlim_t spare = MOST_UNAUTHORIZED + SPARE_DESCRIPTORS;
    limit.rlim_cur = MIN(limits->connections + 8 * spare, limit.rlim_max);
    if (setrlimit(RLIMIT_NOFILE, &limit) != 0)
        return FAIL(error, ERROR_SYSTEM, "cannot set the limit on open files: %m");
    if (limit.rlim_cur < limits->connections + spare) {
        limits->connections = (int)MIN(limit.rlim_cur / 2, (rlim_t)limits->connections);
        log_warn("only %d connections fit the limit on open files; raise `ulimit -Hn`",
                 limits->connections);
    }
    return true;
}

static bool check_token(const char *token, struct error *error)
{
    if (!token)
        return true;
    size_t length = 0;
    while (token[length] >= ' ' && token[length] <= '~')
        length++;
    return (length > 0 && length <= TOKEN_MAX_LENGTH && !token[length]) ||
           FAIL(error, ERROR_BAD_REQUEST, "a token is 1 to %d printable ASCII characters",
                TOKEN_MAX_LENGTH);
}

static bool check_readable(const char *path, struct error *error)
{
    return !path || access(path, R_OK) == 0 ||
           FAIL(error, ERROR_SYSTEM, "cannot read %s: %m", path);
}

static bool check_options(const struct server_options *options, struct error *error)
{
    if (!options->cert != !options->key)
        return FAIL(error, ERROR_BAD_REQUEST, "--cert and --key go together");
    if (options->token && options->view_token && strcmp(options->token, options->view_token) == 0)
        return FAIL(error, ERROR_BAD_REQUEST, "the view token must differ from the token");
    for (int i = 0; i < options->origins.count && !options->token; i++)
        if (strcmp(options->origins.names[i], "null") == 0)
            return FAIL(error, ERROR_BAD_REQUEST,
                        "any site can pose as the origin null, so it is refused under --no-auth");
    return check_token(options->token, error) && check_token(options->view_token, error) &&
           check_readable(options->cert, error) && check_readable(options->key, error);
}

static void log_library(int level, const char *line)
{
    (void)level;
    log_debug("libwebsockets: %.*s", (int)strcspn(line, "\n"), line);
}

void server_log_library_errors(void)
{
    lws_set_log_level(LLL_ERR, log_library);
}

static struct lws_vhost *create_host(struct server *server, struct error *error)
{
    static const struct lws_protocols protocols[] = {
        {SUBPROTOCOL, events_handle, .rx_buffer_size = 4096, .tx_packet_size = 2 * SEND_FRAGMENT},
        {0},
    };
    const struct server_options *options = &server->options;
    int timeout = options->limits.timeout;
    server->ping_policy = (lws_retry_bo_t){.secs_since_valid_ping = PING_SECONDS,
                                           .secs_since_valid_hangup = PING_SECONDS + timeout};
    struct lws_context_creation_info info = {
        .options = LWS_SERVER_OPTION_EXPLICIT_VHOSTS |
                   (options->cert ? LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT : 0),
        .port = CONTEXT_PORT_NO_LISTEN_SERVER,
        .protocols = protocols,
        .user = server,
        .gid = -1,
        .uid = -1,
        .ssl_cert_filepath = options->cert,
        .ssl_private_key_filepath = options->key,
        .alpn = "http/1.1",
        .max_http_header_data = MAX_HEADER_BYTES,
        .pt_serv_buf_size = READ_SIZE,
        .timeout_secs = timeout,
        .timeout_secs_ah_idle = timeout,
        .keepalive_timeout = timeout,
        .retry_and_idle_policy = &server->ping_policy,
    };
    server_log_library_errors();
    server->context = lws_create_context(&info);
    struct lws_vhost *host = server->context ? lws_create_vhost(server->context, &info) : NULL;
    if (!host && server->context && options->cert)
        error_set(error, ERROR_BAD_FILE,
                  "cannot use %s with %s: they must be a PEM certificate and its unencrypted key",
                  options->cert, options->key);
    else if (!host)
        error_set(error, ERROR_SYSTEM, "libwebsockets cannot start; --log-level debug shows why");
    return host;
}

static bool open_listener(struct server *server, struct lws_vhost *host, struct error *error)
{
    const struct server_options *options = &server->options;
    int listener = options->listener ? options->listener : server_listen(options, error);
    if (listener < 0)
        return false;
    server->address = listen_address(listener);
    return lws_adopt_descriptor_vhost(host, LWS_ADOPT_RAW_FILE_DESC,
                                      (lws_sock_file_fd_type){.filefd = listener}, SUBPROTOCOL,
                                      NULL) ||
           FAIL(error, ERROR_SYSTEM, "libwebsockets cannot watch the listening socket");
}

static bool start_snapshots(struct server *server, struct error *error)
{
    const struct server_limits *given = &server->options.limits;
    struct snapshot_limits limits = {given->snapshots, given->snapshot_bytes};
    return (server->owner_snapshots = snapshot_queue_create(server->engine, limits, error)) &&
           (server->guest_snapshots = snapshot_queue_create(server->engine, limits, error));
}

/* Closing the connections abandons their snapshots. */
static void stop_serving(struct server *server)
{
    pthread_mutex_lock(&server->lock);
    struct lws_context *context = server->context;
    server->context = NULL;
    pthread_mutex_unlock(&server->lock);
    if (context)
        lws_context_destroy(context);
    snapshot_queue_destroy(server->owner_snapshots);
    snapshot_queue_destroy(server->guest_snapshots);
}

static void *serve(void *context)
{
    struct server *server = context;
    while (!server->is_stopping)
        if (lws_service(server->context, 0) < 0) {
            log_error("the network thread has failed: %m");
            abort();
        }
    return NULL;
}

static bool start_thread(struct server *server, struct error *error)
{
    int result = pthread_create(&server->thread, NULL, serve, server);
    return result == 0 ||
           FAIL(error, ERROR_SYSTEM, "cannot start the network thread: %s", strerror(result));
}

struct server *server_start(const struct server_options *options, struct engine *engine,
                            struct error *error)
{
    struct server *server = NEW(struct server);
    *server =
        (struct server){.options = *options, .engine = engine, .lock = PTHREAD_MUTEX_INITIALIZER};
    TAILQ_INIT(&server->tasks);
    TAILQ_INIT(&server->unauthorized);
    struct server_limits *limits = &server->options.limits;
    *limits = complete_limits(*limits);

    struct lws_vhost *host;
    if (check_options(options, error) && fit_descriptors(limits, error) &&
        (host = create_host(server, error)) && open_listener(server, host, error) &&
        start_snapshots(server, error) && start_thread(server, error))
        return server;
    stop_serving(server);
    server_destroy(server);
    return NULL;
}

int server_port(const struct server *server)
{
    return server->address.port;
}

void server_begin_use(struct server *server)
{
    server->use_count++;
}

void server_end_use(struct server *server)
{
    server->last_used_at = clock_now();
    server->use_count--;
}

int64_t server_last_used(const struct server *server)
{
    return server->use_count > 0 ? clock_now() : server->last_used_at;
}

void server_stop(struct server *server)
{
    server->is_stopping = true;
    lws_cancel_service(server->context);
    pthread_join(server->thread, NULL);
    stop_serving(server);
}

void server_destroy(struct server *server)
{
    net_tasks_run(server);
    pthread_mutex_destroy(&server->lock);
    free(server);
}
