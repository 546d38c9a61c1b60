/* The page's address, and the message that tells the program's user of it. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "stream.h"

#define UNRESERVED "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~"

static void percent_encode(char *to, const char *text)
{
    for (*to = '\0'; *text; text++)
        to += sprintf(to, strchr(UNRESERVED, *text) ? "%c" : "%%%02X", (unsigned char)*text);
}

/* The token follows the #. A job's log is usually readable by others, or is uploaded, so only a
 * terminal gets it. */
static void print_address(const farglass_stream *stream)
{
    const struct wire_welcome *welcome = &stream->connection.welcome;
    const char *url = stream->address->url;
    size_t length = isatty(STDERR_FILENO) ? strlen(url) : strcspn(url, "#");
    static _Atomic uint32_t explained_port; /* a sweep needs the way there only once */
    if (atomic_exchange(&explained_port, welcome->port) == welcome->port) {
        say("%s is at %.*s", stream->name, (int)length, url);
        return;
    }
    char tunnel[WIRE_TUNNEL_SIZE];
    wire_describe_tunnel(tunnel, welcome->host, (int)welcome->port);
    say("%s is at %.*s\n%s  From another machine, first run: %s", stream->name, (int)length, url,
        url[length] ? "  For the address with its token, run: farglass url\n" : "", tunnel);
}

/* Earlier addresses are kept, since farglass_url() has handed them out. */
void address_update(farglass_stream *stream)
{
    const char *base = stream->connection.welcome.url;
    char name[3 * WIRE_NAME_BYTES + 1];
    percent_encode(name, stream->connection.welcome.name);
    int length = (int)strcspn(base, "#");
    size_t size = strlen(base) + sizeof "?stream=" + strlen(name);
    struct address *address = malloc(sizeof *address + size);
    if (!address)
        return;
    snprintf(address->url, size, "%.*s?stream=%s%s", length, base, name, base + length);
    if (stream->address && strcmp(stream->address->url, address->url) == 0) {
        if (!stream->is_quiet)
            say("%s: the server is back, at the same address", stream->name);
        free(address);
        return;
    }
    address->older = stream->address;
    stream->address = address;
    if (!stream->is_quiet)
        print_address(stream);
}

const char *farglass_url(farglass_stream *stream)
{
    if (!stream_is_live(stream))
        return NULL;
    pthread_mutex_lock(&stream->lock);
    const char *url = stream->address ? stream->address->url : NULL;
    pthread_mutex_unlock(&stream->lock);
    return url;
}
