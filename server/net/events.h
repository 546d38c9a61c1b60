#pragma once

#include <libwebsockets.h>

/* The one protocol's callback, for HTTP, WebSocket and the listening socket alike. */
lws_callback_function events_handle;
