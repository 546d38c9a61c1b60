/* The thread that connects to the server, listens to it, and connects again when it has gone. */
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/param.h>
#include <unistd.h>

#include "stream.h"

enum { RETRY_MS = 100, RETRY_AFTER_REFUSAL_MS = 3000 };

/* Any other failure shows as the end of the connection, when the thread next reads. */
bool link_send(farglass_stream *stream, enum wire_type type, uint32_t argument, const void *body,
               size_t size, int fd)
{
    struct connection *connection = &stream->connection;
    if (!stream->silent_since)
        stream->silent_since = microseconds_now();
    if (connection->is_full)
        return false;
    if (wire_send(connection->socket, type, argument, body, size, fd)) {
        connection->messages += type != WIRE_HELLO;
        return true;
    }
    connection->is_full = errno == EAGAIN;
    if (connection->is_full)
        eventfd_write(stream->wake_fd, 1);
    return false;
}

bool link_send_data(farglass_stream *stream, enum wire_type type, const void *body, size_t size)
{
    if (!link_send(stream, type, 0, body, size, -1))
        return false;
    stream->connection.last_flush = 0;
    stream->progress_at = microseconds_now();
    return true;
}

bool link_has_sent_all(const farglass_stream *stream)
{
    return TAILQ_EMPTY(&stream->frames.unsent) &&
           stream->connection.samples.count == stream->samples.count;
}

void link_flush(farglass_stream *stream)
{
    struct connection *connection = &stream->connection;
    if (!connection->is_welcome)
        return;
    params_flush(stream);
    camera_flush(stream);
    frames_flush(stream);
    samples_flush(stream);
    if (stream->wants_flush && !connection->last_flush && link_has_sent_all(stream) &&
        link_send(stream, WIRE_FLUSH, stream->is_ending, NULL, 0, -1))
        connection->last_flush = connection->messages;
}

static void hear_welcome(farglass_stream *stream, const struct wire_welcome *heard)
{
    struct wire_welcome *welcome = &stream->connection.welcome;
    *welcome = *heard;
    welcome->name[WIRE_NAME_BYTES] = welcome->label[WIRE_NAME_BYTES] = 0;
    welcome->host[sizeof welcome->host - 1] = welcome->url[sizeof welcome->url - 1] = 0;
    memcpy(stream->name, welcome->label, sizeof stream->name);
    stream->connection.is_welcome = true;
    stream->is_recorded |= welcome->is_recorded != 0;
    if (!stream->has_data)
        stream->step = welcome->first_step;
    free(stream->refusal);
    stream->refusal = NULL;
    address_update(stream);
}

static void hear_state(farglass_stream *stream, const struct wire_state *state)
{
    params_hear(stream, state);
    input_hear(stream, state);
    if (state->recorded > stream->frames_recorded) {
        stream->frames_recorded = state->recorded;
        stream->progress_at = microseconds_now();
    }
    stream->connection.state = *state;
}

static void replace_text(char **place, const char *text)
{
    free(*place);
    *place = strdup(text);
}

static void hear(farglass_stream *stream, const struct wire_message *message)
{
    uint32_t type = message->header.type;
    stream_note_heard(stream);
    if (type == WIRE_WELCOME && message->size >= sizeof message->welcome) {
        hear_welcome(stream, &message->welcome);
    } else if (type == WIRE_STATE && message->size >= sizeof message->state) {
        hear_state(stream, &message->state);
    } else if (type == WIRE_RELEASE) {
        for (size_t i = 0; i < message->size / sizeof *message->releases; i++)
            frames_hear_release(stream, &message->releases[i]);
    } else if (type == WIRE_TEXT) {
        params_hear_text(stream, message->header.argument, message->text);
    } else if (type == WIRE_VIEW && message->size >= sizeof message->view) {
        camera_hear(stream, &message->view);
    } else if (type == WIRE_EVENTS) {
        input_add_events(stream, message->events,
                         MIN(message->size / sizeof *message->events, WIRE_MOST_EVENTS));
    } else if (type == WIRE_SAVED_RUN) {
        replace_text(&stream->saved_run, message->text);
    } else if (type == WIRE_NOTICE && message->header.argument == WIRE_SAY_ALWAYS) {
        say("%s: %s", stream->name, message->text);
    } else if (type == WIRE_NOTICE) {
        stream_say_once(stream, message->text);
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

/* How long new samples may still gather, or -1 if there are none. */
static int time_to_gather_ms(struct samples *samples)
{
    int64_t left = samples->send_at - microseconds_now();
    return samples->send_at ? (int)(MAX(left + MILLISECOND - 1, 0) / MILLISECOND) : -1;
}

static void converse(farglass_stream *stream)
{
    struct wire_message message;
    hello_send(stream);
    while (!stream->is_stopping) {
        await_socket(stream, time_to_gather_ms(&stream->samples));
        pthread_mutex_unlock(&stream->lock);
        enum wire_outcome outcome = wire_receive(stream->connection.socket, &message);
        pthread_mutex_lock(&stream->lock);
        if (outcome == WIRE_CLOSED || outcome == WIRE_MALFORMED)
            return;
        if (message.fd >= 0)
            close(message.fd);
        if (outcome == WIRE_GOT_ONE)
            hear(stream, &message);
        if (time_to_gather_ms(&stream->samples) == 0)
            stream->samples.send_at = 0;
        link_flush(stream);
        pthread_cond_broadcast(&stream->changed);
    }
}

static void hang_up(farglass_stream *stream)
{
    if (stream->connection.is_welcome && !stream->is_stopping && !stream->is_quiet)
        say("%s: the server has gone; waiting for another on %s", stream->name, stream->path);
    if (stream->connection.is_welcome) {
        stream->hung_up_at = microseconds_now();
        stream->replace_at = stream->hung_up_at + RESTART_LIMIT_MS * MILLISECOND;
        stream->samples_at_hang_up = stream->connection.samples.count;
    }
    close(stream->connection.socket);
    stream->connection = (struct connection){.socket = -1};
    params_forget_server(stream);
    input_forget_server(stream);
    frames_forget_server(stream);
    pthread_cond_broadcast(&stream->changed);
}

bool link_replace_server(farglass_stream *stream)
{
    bool lacks_data = stream->frames.count > stream->frames_recorded ||
                      stream->samples.count > stream->samples_at_hang_up;
    if (!stream->replaces_server || stream->connection.socket >= 0 || !lacks_data)
        return false;
    stream->replace_at = 0;
    say("%s: starting another server, to go on recording", stream->name);
    pthread_mutex_unlock(&stream->lock);
    bool ok = server_ensure(stream->path) == FARGLASS_OK;
    if (!ok)
        say("%s", farglass_error());
    pthread_mutex_lock(&stream->lock);
    stream->hung_up_at = stream->silent_since = microseconds_now();
    return ok;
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
        } else {
            pthread_mutex_unlock(&stream->lock);
            server_replace_after_step(stream->path);
            pthread_mutex_lock(&stream->lock);
            if (stream->replace_at && microseconds_now() >= stream->replace_at &&
                !stream->is_ending)
                link_replace_server(stream);
        }
        if (!stream->is_stopping)
            await_socket(stream,
                         was_connected && stream->refusal ? RETRY_AFTER_REFUSAL_MS : RETRY_MS);
    }
    pthread_mutex_unlock(&stream->lock);
    return NULL;
}
