/* A stream as multipart JPEG. There are no acknowledgements, so the socket's taking a picture
 * stands for one. */
#include "base/clock.h"
#include "base/memory.h"
#include "net/routes.h"
#include "net/socket_group.h"

#define BOUNDARY "farglass"

/* Browsers show a part when the next one begins, and players give up on a silent source. */
enum { REPEAT_INTERVAL = 250 * MILLISECOND, FIRST_PICTURE_TIME = 5 * SECOND };

struct mjpeg {
    struct connection *connection;
    struct viewer *viewer;
    struct frame_message *last;
    lws_sorted_usec_list_t timer;
    bool should_repeat;
};

static void repeat(lws_sorted_usec_list_t *timer)
{
    struct mjpeg *mjpeg = lws_container_of(timer, struct mjpeg, timer);
    mjpeg->should_repeat = true;
    connection_wake(mjpeg->connection);
}

static void refill(struct exchange *exchange)
{
    struct mjpeg *mjpeg = exchange->state;
    struct connection *connection = exchange->connection;
    struct error error;
    if (mjpeg->last)
        viewer_acknowledge(mjpeg->viewer, mjpeg->last->header.number, &error);
    struct frame_message *message = viewer_take(mjpeg->viewer);
    if (message) {
        frame_message_free(mjpeg->last);
        mjpeg->last = message;
    } else if (!mjpeg->should_repeat) {
        exchange_pause(exchange);
        return;
    }
    mjpeg->should_repeat = false;
    lws_sul_schedule(lws_get_context(connection->wsi), 0, &mjpeg->timer, repeat, REPEAT_INTERVAL);
    if (!mjpeg->last) {
        send_queue_print(&connection->send_queue,
                         "\r\n"); /* only writing shows that a client has left */
        return;
    }
    struct blob *file = mjpeg->last->parts[0].file;
    send_queue_print(&connection->send_queue,
                     "--" BOUNDARY "\r\nContent-Type: image/jpeg\r\nContent-Length: %zu\r\n\r\n",
                     file->size);
    send_queue_add(&connection->send_queue, file);
    send_queue_print(&connection->send_queue, "\r\n");
}

static void close_mjpeg(struct exchange *exchange)
{
    struct mjpeg *mjpeg = exchange->state;
    lws_sul_cancel(&mjpeg->timer);
    viewer_close(mjpeg->viewer);
    frame_message_free(mjpeg->last);
    free(mjpeg);
    socket_group_recount(exchange->server, exchange->stream);
}

void serve_mjpeg(struct exchange *exchange)
{
    respond_head(exchange, HTTP_STATUS_OK, "multipart/x-mixed-replace; boundary=" BOUNDARY, -1, "");
    if (exchange->is_head)
        return;
    struct connection *connection = exchange->connection;
    struct viewer_options options = {.waker = connection_waker(connection),
                                     .wants_whole_files = true};
    struct mjpeg *mjpeg = exchange->state = NEW(struct mjpeg);
    mjpeg->connection = connection;
    mjpeg->viewer = viewer_open(stream_delivery(exchange->stream), &options);
    exchange->refill = refill;
    exchange->on_close = close_mjpeg;
    viewer_start(mjpeg->viewer, (struct viewer_abilities){CODEC_BIT(FRAME_JPEG)});
    lws_sul_schedule(lws_get_context(connection->wsi), 0, &mjpeg->timer, repeat,
                     FIRST_PICTURE_TIME);
    socket_group_recount(exchange->server, exchange->stream);
}
