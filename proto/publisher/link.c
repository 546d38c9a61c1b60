/* The thread that connects to the server, listens to it, and connects again when it has gone. */
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "stream.h"

enum { RETRY_MS = 100, RETRY_AFTER_REFUSAL_MS = 3000 };

/* Any other failure shows as the end of the connection, when the thread next reads. */
bool link_send(farglass_stream *stream, enum wire_type type, uint32_t argument, const void *body,
               size_t size, int fd)
{
    struct connection *connection = &stream->connection;
    if (connection->is_full)
        return false;
    if (wire_send(connection->socket, type, argument, body, size, fd))
        return true;
    connection->is_full = errno == EAGAIN;
    if (connection->is_full)
        eventfd_write(stream->wake_fd, 1);
    return false;
}

void link_flush(farglass_stream *stream)
{
    if (!stream->connection.is_welcome)
        return;
    controls_flush(stream);
    slots_flush(stream);
}

static void send_hello(farglass_stream *stream)
{
    char *hello;
    /* The name has been made safe for JSON. */
    int size = asprintf(&hello, "{\"want\":\"publish\",\"name\":\"%s\",\"then\":%s,\"values\":%s}",
                        stream->name, stream->then, stream->memento ? stream->memento : "{}");
    if (size < 0)
        return;
    link_send(stream, WIRE_HELLO, WIRE_VERSION, hello, size, -1);
    free(hello);
}

static void print_address(const farglass_stream *stream)
{
    const struct wire_welcome *welcome = &stream->connection.welcome;
    const char *user = getenv("USER"), *host = welcome->host;
    if (strcmp(host, "0.0.0.0") == 0 || strchr(host, ':'))
        host = "localhost";
    struct utsname system = {0};
    uname(&system);
    say("%s is at %s\n  From another machine, first run: ssh -L %u:%s:%u %s%s%s", stream->name,
        stream->address->url, welcome->port, host, welcome->port, user ? user : "", user ? "@" : "",
        system.nodename);
}

/* Earlier addresses are kept, since farglass_url() has handed them out. */
static void note_address(farglass_stream *stream)
{
    const char *base = stream->connection.welcome.url;
    int length = (int)strcspn(base, "#");
    size_t size = strlen(base) + sizeof "?stream=" + NAME_LENGTH;
    struct address *address = malloc(sizeof *address + size);
    if (!address)
        return;
    snprintf(address->url, size, "%.*s?stream=%s%s", length, base, stream->name, base + length);
    if (stream->address && strcmp(stream->address->url, address->url) == 0) {
        free(address);
        return;
    }
    address->older = stream->address;
    stream->address = address;
    if (!stream->is_quiet)
        print_address(stream);
}

static void hear_welcome(farglass_stream *stream, const struct wire_welcome *heard)
{
    struct wire_welcome *welcome = &stream->connection.welcome;
    *welcome = *heard;
    welcome->name[NAME_LENGTH] = 0;
    welcome->host[sizeof welcome->host - 1] = welcome->url[sizeof welcome->url - 1] = 0;
    memcpy(stream->name, welcome->name, sizeof stream->name);
    stream->connection.is_welcome = true;
    free(stream->refusal);
    stream->refusal = NULL;
    note_address(stream);
}

static void replace_text(char **place, const char *text)
{
    free(*place);
    *place = strdup(text);
}

static void hear(farglass_stream *stream, const struct wire_message *message)
{
    uint32_t type = message->header.type;
    if (type == WIRE_WELCOME && message->size >= sizeof message->welcome) {
        hear_welcome(stream, &message->welcome);
    } else if (type == WIRE_STATE && message->size >= sizeof message->state) {
        controls_hear(stream, &message->state);
        stream->connection.state = message->state;
        slots_hear(stream);
    } else if (type == WIRE_EVENTS) {
        controls_add_events(stream, message->events, message->size / sizeof *message->events);
    } else if (type == WIRE_MEMENTO) {
        replace_text(&stream->memento, message->text);
    } else if (type == WIRE_REFUSAL) {
        if (stream->is_open && (!stream->refusal || strcmp(stream->refusal, message->text) != 0))
            say("%s: the server refused: %s", stream->name, message->text);
        replace_text(&stream->refusal, message->text);
    }
}

/* Waits with the stream unlocked. */
static void await_socket(farglass_stream *stream, int timeout_ms)
{
    struct connection *connection = &stream->connection;
    struct pollfd waits[] = {
        {stream->wake_fd, POLLIN, 0},
        {connection->socket, POLLIN | (connection->is_full ? POLLOUT : 0), 0},
    };
    pthread_mutex_unlock(&stream->lock);
    eventfd_t count;
    if (poll(waits, COUNT_OF(waits), timeout_ms) > 0 && waits[0].revents)
        eventfd_read(stream->wake_fd, &count);
    pthread_mutex_lock(&stream->lock);
    if (waits[1].revents & POLLOUT)
        connection->is_full = false;
}

static void converse(farglass_stream *stream)
{
    struct wire_message message;
    send_hello(stream);
    while (!stream->is_stopping) {
        await_socket(stream, -1);
        pthread_mutex_unlock(&stream->lock);
        enum wire_outcome outcome = wire_receive(stream->connection.socket, &message);
        pthread_mutex_lock(&stream->lock);
        if (outcome == WIRE_CLOSED || outcome == WIRE_MALFORMED)
            return;
        if (message.fd >= 0)
            close(message.fd);
        if (outcome == WIRE_GOT_ONE)
            hear(stream, &message);
        link_flush(stream);
        pthread_cond_broadcast(&stream->changed);
    }
}

static void hang_up(farglass_stream *stream)
{
    if (stream->connection.is_welcome && !stream->is_stopping && !stream->is_quiet)
        say("%s: the server has gone; waiting for another on %s", stream->name, stream->path);
    close(stream->connection.socket);
    stream->connection = (struct connection){.socket = -1};
    controls_forget_server(stream);
    slots_recall(stream);
    pthread_cond_broadcast(&stream->changed);
}

void *link_run(void *context)
{
    farglass_stream *stream = context;
    pthread_mutex_lock(&stream->lock);
    while (!stream->is_stopping) {
        stream->connection.socket = wire_connect(stream->path);
        stream->connect_errno = errno;
        bool was_connected = stream->connection.socket >= 0;
        if (was_connected) {
            converse(stream);
            hang_up(stream);
        }
        if (!stream->is_stopping)
            await_socket(stream,
                         was_connected && stream->refusal ? RETRY_AFTER_REFUSAL_MS : RETRY_MS);
    }
    pthread_mutex_unlock(&stream->lock);
    return NULL;
}
