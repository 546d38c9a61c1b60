/* What each URL does, and who may use it. */
#pragma once

#include "net/exchange.h"

/* Checks and serves the request whose headers have just come. */
void routes_serve(struct connection *connection);

/* Whether the request may become a WebSocket, and if so to which stream, as a reference, and in
 * which role. When this is false, routes_serve() says why. */
bool routes_allow_socket(struct connection *connection, struct stream **stream, enum role *role);

/* The handlers: those of api.c, and those that have files of their own. */
exchange_handler serve_health, serve_access, issue_ticket, issue_request_ticket, receive_ticket,
    serve_streams, serve_params, receive_params, receive_frame, remove_stream;
exchange_handler serve_png, serve_jpeg, serve_npy, serve_data;
exchange_handler serve_metrics, serve_mjpeg;
