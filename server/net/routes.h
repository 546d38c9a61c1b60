/* What each URL does, and who may use it. */
#pragma once

#include "net/exchange.h"

/* Checks and serves the request whose headers have just come. */
void routes_serve(struct connection *connection);

/* Whether the request may become a WebSocket, and if so to which stream and in which role. When
 * this is false, routes_serve() says why. */
bool routes_allow_socket(struct connection *connection, struct stream **stream, enum role *role);

/* Handlers that have files of their own. */
void serve_metrics(struct exchange *exchange);
void serve_mjpeg(struct exchange *exchange);
