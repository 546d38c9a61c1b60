#include "net/socket.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "net/control.h"
#include "net/socket_group.h"

enum { STATS_INTERVAL = 250 * MILLISECOND, MAX_TEXT_BACKLOG = 4 << 20 };

struct text {
    STAILQ_ENTRY(text) link;
    struct blob *blob;
};

void socket_create(struct connection *connection, struct stream *stream, enum role role)
{
    struct socket *socket = connection->socket = NEW(struct socket);
    *socket = (struct socket){.connection = connection, .stream = stream, .role = role};
    STAILQ_INIT(&socket->texts);
    server_begin_use(connection->server);
}

void socket_start(struct socket *socket)
{
    struct connection *connection = socket->connection;
    connection_expect_nothing(connection);
    struct viewer_options options = {connection_waker(connection)};
    socket->viewer = viewer_open(stream_delivery(socket->stream), &options);
    socket_group_join(socket);
}

/* The caller releases it. */
static struct blob *next_text(struct socket *socket)
{
    struct text *text = STAILQ_FIRST(&socket->texts);
    if (!text)
        return NULL;
    STAILQ_REMOVE_HEAD(&socket->texts, link);
    struct blob *blob = text->blob;
    socket->text_bytes -= blob->size;
    free(text);
    return blob;
}

void socket_close(struct connection *connection)
{
    struct socket *socket = connection->socket;
    if (!socket)
        return;
    connection->socket = NULL;
    server_end_use(connection->server);
    socket_release_input(socket);
    viewer_close(socket->viewer);
    if (socket->group)
        socket_group_leave(socket);
    lws_sul_cancel(&socket->stats_timer);
    for (struct blob *text; (text = next_text(socket));)
        blob_unref(text);
    frame_message_free(socket->frame);
    stream_unref(socket->stream);
    free(socket->incoming);
    free(socket);
}

void socket_finish(struct socket *socket, enum lws_close_status status)
{
    socket->close_status = status;
    connection_expect_progress(socket->connection);
}

void socket_send_text(struct socket *socket, struct blob *blob)
{
    struct connection *connection = socket->connection;
    if (socket->text_bytes > MAX_TEXT_BACKLOG) {
        if (connection->place == PLACE_ADMITTED)
            log_info("dropped a viewer that had left %d MiB of messages unread",
                     MAX_TEXT_BACKLOG >> 20);
        connection_drop(connection);
        return;
    }
    struct text *text = NEW(struct text);
    text->blob = blob_ref(blob);
    STAILQ_INSERT_TAIL(&socket->texts, text, link);
    socket->text_bytes += blob->size;
    connection_wake(connection);
}

void socket_send(struct socket *socket, const json_t *message, int64_t id)
{
    json_t *copy = json_copy((json_t *)message);
    if (id != NO_ID)
        json_object_set_new(copy, "id", json_integer(id));
    struct blob *text = blob_from_json(copy);
    socket_send_text(socket, text);
    blob_unref(text);
    json_decref(copy);
}

void socket_send_error(struct socket *socket, const struct error *error, int64_t id)
{
    socket->connection->server->refusals++;
    json_t *message = json_pack("{ss ss ss}", "type", "error", "code", error_code_name(error->code),
                                "message", error->message);
    socket_send(socket, message, id);
    json_decref(message);
}

static void wake_for_stats(lws_sorted_usec_list_t *timer)
{
    connection_wake(lws_container_of(timer, struct socket, stats_timer)->connection);
}

/* The group's object and the viewer's become one, by leaving out the braces between them. */
static void send_stats(struct socket *socket)
{
    socket->has_new_stats = false;
    socket->stats_due = clock_now() + STATS_INTERVAL;
    socket->was_sent_failure = socket_group_has_failure(socket->group);
    json_t *description = viewer_describe(socket->viewer);
    char *own = text_from_json(description, JSON_COMPACT);
    const struct blob *shared = socket_group_stats(socket->group);
    struct blob *text =
        blob_from_text(text_format("%.*s,%s", (int)shared->size - 1, shared->data, own + 1));
    socket_send_text(socket, text);
    blob_unref(text);
    free(own);
    json_decref(description);
}

/* Newer stats replace those that are waiting. But a viewer that got an `error` needs the stats of
 * that failure in order to see it end, so the start and the end of one never wait. */
void socket_offer_stats(struct socket *socket)
{
    if (socket->was_sent_failure != socket_group_has_failure(socket->group)) {
        send_stats(socket);
        return;
    }
    bool is_scheduled = socket->has_new_stats;
    socket->has_new_stats = true;
    int64_t wait = socket->stats_due - clock_now();
    if (socket->is_hidden)
        return;
    if (wait <= 0)
        connection_wake(socket->connection);
    else if (!is_scheduled)
        lws_sul_schedule(lws_get_context(socket->connection->wsi), 0, &socket->stats_timer,
                         wake_for_stats, wait + MILLISECOND);
}

static bool queue_text(struct socket *socket)
{
    struct blob *text = next_text(socket);
    if (!text)
        return false;
    send_queue_add(&socket->connection->send_queue, text);
    blob_unref(text);
    return true;
}

static bool are_stats_due(const struct socket *socket)
{
    return socket->has_new_stats && !socket->is_hidden && socket_group_stats(socket->group) &&
           clock_now() >= socket->stats_due;
}

/* Noise, so that a tunnel which compresses does not seem fast. JSON escapes none of '#' to '['. */
static void queue_padding(struct send_queue *queue, size_t size)
{
    char *noise = memory_zeroed(1, size + 1);
    uint32_t state = 1;
    for (size_t i = 0; i < size; i++) {
        state = state * 1664525 + 1013904223;
        noise[i] = (char)('#' + (state >> 16) % ('[' - '#' + 1));
    }
    send_queue_print(queue, "{\"type\":\"padding\",\"noise\":\"%s\"}", noise);
    free(noise);
}

static void queue_annotation(struct send_queue *queue, const struct annotation_piece *piece)
{
    size_t name_length = strlen(piece->name), size = FRAME_ANNOTATION_HEADER_SIZE + name_length;
    uint8_t *bytes = memory_zeroed(1, size + 1);
    struct blob *header = blob_wrap(bytes, size, free, bytes);
    frame_write_annotation(bytes, &(struct frame_annotation){piece->json->size, piece->offset,
                                                             piece->length, name_length});
    memcpy(bytes + FRAME_ANNOTATION_HEADER_SIZE, piece->name, name_length + 1);
    send_queue_add(queue, header);
    if (piece->length > 0)
        send_queue_add_range(queue, piece->json, piece->offset, piece->offset + piece->length);
    blob_unref(header);
}

static void queue_frame(struct socket *socket)
{
    struct frame_message *frame = socket->frame;
    socket->frame = NULL;
    socket->kind = SEND_BINARY;
    socket->ping = frame->wants_ping ? frame->header.number : 0;
    struct send_queue *queue = &socket->connection->send_queue;
    size_t at = FRAME_HEADER_SIZE, size = at + FRAME_PART_HEADER_SIZE * frame->header.part_count;
    uint8_t *bytes = memory_zeroed(1, size);
    struct blob *headers = blob_wrap(bytes, size, free, bytes);
    frame_write_header(bytes, &frame->header);
    send_queue_add_range(queue, headers, 0, at);
    for (struct frame_message_part *part = frame->parts; at < size;
         part++, at += FRAME_PART_HEADER_SIZE) {
        struct region region = part->region;
        frame_write_part(bytes + at, &(struct frame_part){region.x, region.y, region.width,
                                                          region.height, part->file->size});
        send_queue_add_range(queue, headers, at, at + FRAME_PART_HEADER_SIZE);
        send_queue_add(queue, part->file);
    }
    for (int i = 0; i < frame->annotation_count; i++)
        queue_annotation(queue, &frame->annotations[i]);
    blob_unref(headers);
    frame_message_free(frame);
}

static bool queue_next_frame(struct socket *socket)
{
    if (!socket->frame && !(socket->frame = viewer_take(socket->viewer)))
        return false;
    size_t padding = socket->frame->padding;
    socket->frame->padding = 0;
    if (padding)
        queue_padding(&socket->connection->send_queue, padding);
    else
        queue_frame(socket);
    return true;
}

/* Answers go first, so that `values` comes before the frame that shows them. */
static bool queue_next(struct socket *socket)
{
    struct error error;
    if (viewer_take_failure(socket->viewer, &error))
        socket_send_error(socket, &error, NO_ID);
    if (!socket->has_new_stats && viewer_has_news(socket->viewer))
        socket_offer_stats(socket);
    if (STAILQ_EMPTY(&socket->texts) && are_stats_due(socket))
        send_stats(socket);
    socket->kind = SEND_TEXT;
    return queue_text(socket) || (!socket->close_status && queue_next_frame(socket));
}

static bool write_ping(struct socket *socket)
{
    uint8_t buffer[LWS_PRE + sizeof socket->ping];
    memcpy(buffer + LWS_PRE, &socket->ping, sizeof socket->ping);
    socket->ping = 0;
    struct lws *wsi = socket->connection->wsi;
    return lws_write(wsi, buffer + LWS_PRE, sizeof socket->ping, LWS_WRITE_PING) >= 0;
}

/* The library's own pings, which keep a connection alive, carry nothing. */
void socket_receive_pong(struct socket *socket, const void *bytes, size_t size)
{
    uint32_t frame;
    if (size != sizeof frame)
        return;
    memcpy(&frame, bytes, sizeof frame);
    viewer_note_echo(socket->viewer, frame);
}

bool socket_write(struct socket *socket)
{
    struct connection *connection = socket->connection;
    struct send_queue *queue = &connection->send_queue;
    if (send_queue_is_empty(queue) && !queue_next(socket)) {
        if (socket->close_status)
            lws_close_reason(connection->wsi, socket->close_status, NULL, 0);
        return !socket->close_status;
    }
    if (socket->kind == SEND_BINARY || socket->frame)
        connection_expect_progress(connection);
    lws_callback_on_writable(connection->wsi);
    return socket->ping ? write_ping(socket)
                        : send_queue_write(queue, connection->wsi, socket->kind);
}
