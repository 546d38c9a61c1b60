/* The listening socket is ours, not libwebsockets': that takes "127.0.0.1" for every interface
 * unless IPv6 is off, resolves no names, and cannot say why it failed. */
#pragma once

#include <stdbool.h>

struct listen_address {
    int port;
    bool is_loopback;
};

/* All zeros if `listener` is no socket. */
struct listen_address listen_address(int listener);

/* The next connection, set up for low latency, or -1. */
int listen_accept(int listener);
