/* libwebsockets' events, sorted out. */
#include "net/events.h"

#include <errno.h>

#include "net/routes.h"
#include "net/socket.h"

enum { ACCEPTS_PER_TURN = 32 };

static void accept_connections(struct server *server, struct lws *listener)
{
    for (int i = 0; i < ACCEPTS_PER_TURN; i++) {
        int socket = listen_accept(lws_get_socket_fd(listener));
        if (socket < 0) {
            if (errno == EMFILE && !TAILQ_EMPTY(&server->unauthorized))
                connection_drop(TAILQ_FIRST(&server->unauthorized));
            return;
        }
        struct lws *wsi = lws_adopt_socket_vhost(lws_get_vhost(listener), socket);
        if (wsi)
            lws_set_opaque_user_data(wsi, connection_create(server, wsi));
    }
}

/* The library can only accept an upgrade or hang up. But it goes on to read the header's value, so
 * emptying that has the request served as plain HTTP: with the reason for a refused WebSocket, and
 * as if nothing had been asked for a client that would have liked HTTP/2. */
static void consider_upgrade(struct connection *connection, char *protocol)
{
    struct stream *stream;
    enum role role;
    if (strcasecmp(protocol, "websocket") == 0 && routes_allow_socket(connection, &stream, &role))
        socket_create(connection, stream, role);
    else
        protocol[0] = '\0';
}

/* False closes the connection. */
static bool handle_connection(struct connection *connection, enum lws_callback_reasons reason,
                              void *in, size_t size)
{
    struct exchange *exchange = connection->exchange;
    struct socket *socket = connection->socket;
    switch (reason) {
    case LWS_CALLBACK_HTTP:
        routes_serve(connection);
        return true;
    case LWS_CALLBACK_HTTP_BODY:
        if (exchange)
            exchange_receive(exchange, in, size);
        return true;
    case LWS_CALLBACK_HTTP_BODY_COMPLETION:
        if (exchange)
            exchange_finish_body(exchange);
        return true;
    case LWS_CALLBACK_HTTP_WRITEABLE:
        return !exchange || exchange_write(exchange);
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE:
        consider_upgrade(connection, in);
        return true;
    case LWS_CALLBACK_FILTER_PROTOCOL_CONNECTION:
        return socket;
    case LWS_CALLBACK_ESTABLISHED:
        socket_start(socket);
        return true;
    case LWS_CALLBACK_RECEIVE:
        socket_receive(socket, in, size);
        return true;
    case LWS_CALLBACK_RECEIVE_PONG:
        socket_receive_pong(socket, in, size);
        return true;
    case LWS_CALLBACK_SERVER_WRITEABLE:
        return socket_write(socket);
    case LWS_CALLBACK_RAW_ADOPT: /* what CONNECT leads to */
        return false;
    default:
        return true;
    }
}

static void close_connection(struct connection *connection)
{
    lws_set_opaque_user_data(connection->wsi, NULL);
    connection->wsi = NULL; /* it is half freed, and tasks may yet run */
    exchange_close(connection);
    socket_close(connection);
    connection_destroy(connection);
}

int events_handle(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in,
                  size_t size)
{
    (void)user;
    struct connection *connection = wsi ? lws_get_opaque_user_data(wsi) : NULL;
    if (reason == LWS_CALLBACK_EVENT_WAIT_CANCELLED)
        net_tasks_run(lws_context_user(lws_get_context(wsi)));
    else if (reason == LWS_CALLBACK_RAW_RX_FILE)
        accept_connections(lws_context_user(lws_get_context(wsi)), wsi);
    else if (connection && reason == LWS_CALLBACK_WSI_DESTROY)
        close_connection(connection);
    else if (connection && !handle_connection(connection, reason, in, size))
        return -1;
    return 0;
}
