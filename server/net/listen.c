#include "net/listen.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include "base/log.h"
#include "net/server.h"

enum {
    PORTS_TO_TRY = 100,
    LAST_PORT = 65535,
    UNSENT_BYTES = 128 << 10, /* without this bound, the kernel queues megabytes for a slow link */
};

static bool set_option(int socket, int level, int name, int value)
{
    return setsockopt(socket, level, name, &value, sizeof value) == 0;
}

/* Returns a socket, or -1 with errno set. */
static int listen_on(struct addrinfo *address, int port)
{
    if (address->ai_family == AF_INET)
        ((struct sockaddr_in *)address->ai_addr)->sin_port = htons(port);
    else
        ((struct sockaddr_in6 *)address->ai_addr)->sin6_port = htons(port);
    int listener = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener < 0 || (set_option(listener, SOL_SOCKET, SO_REUSEADDR, 1) &&
                         bind(listener, address->ai_addr, address->ai_addrlen) == 0 &&
                         listen(listener, SOMAXCONN) == 0))
        return listener;
    int cause = errno;
    close(listener);
    errno = cause;
    return -1;
}

/* Of a name with both kinds of address, such as localhost, every client tries IPv4. */
static struct addrinfo *prefer_ipv4(struct addrinfo *addresses)
{
    for (struct addrinfo *address = addresses; address; address = address->ai_next)
        if (address->ai_family == AF_INET)
            return address;
    return addresses;
}

int server_listen(const struct server_options *options, struct error *error)
{
    struct addrinfo *addresses, hints = {.ai_socktype = SOCK_STREAM};
    int result = getaddrinfo(options->host, NULL, &hints, &addresses);
    if (result != 0) {
        error_set(error, ERROR_SYSTEM,
                  "cannot listen on %s: %s; give --host an address of this machine", options->host,
                  gai_strerror(result));
        return -1;
    }
    int port = options->port, listener;
    while ((listener = listen_on(prefer_ipv4(addresses), port)) < 0 && errno == EADDRINUSE &&
           options->may_try_next_port && port < options->port + PORTS_TO_TRY && port < LAST_PORT)
        port++;
    if (listener < 0)
        error_set(error, ERROR_SYSTEM, "cannot listen on %s port %d: %m; choose another %s",
                  options->host, options->port,
                  errno == EADDRINUSE || errno == EACCES ? "--port" : "--host");
    freeaddrinfo(addresses);
    return listener;
}

struct listen_address listen_address(int listener)
{
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    } address = {.v6 = {0}};
    socklen_t size = sizeof address;
    if (getsockname(listener, &address.any, &size) != 0)
        return (struct listen_address){0};
    if (address.any.sa_family == AF_INET)
        return (struct listen_address){ntohs(address.v4.sin_port),
                                       ntohl(address.v4.sin_addr.s_addr) >> 24 == IN_LOOPBACKNET};
    return (struct listen_address){ntohs(address.v6.sin6_port),
                                   IN6_IS_ADDR_LOOPBACK(&address.v6.sin6_addr)};
}

int listen_accept(int listener)
{
    int socket = accept4(listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (socket >= 0 && !(set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1) &&
                         set_option(socket, IPPROTO_TCP, TCP_NOTSENT_LOWAT, UNSENT_BYTES)))
        log_debug("a connection will have more delay: cannot set its TCP options: %m");
    return socket;
}
