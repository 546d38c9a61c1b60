/* A stream as multipart JPEG. There are no acknowledgements, so the socket's taking a picture
 * stands for one. */
#include "base/clock.h"
#include "base/memory.h"
#include "net/room.h"
#include "net/routes.h"

#define BOUNDARY "farglass"

/* Browsers show a part when the next one begins, and players give up on a silent source. */
enum { REPEAT_INTERVAL = 250 * MILLISECOND, FIRST_PICTURE_TIME = 5 * SECOND };

struct mjpeg {
    struct connection *connection;
    struct viewer *viewer;
    struct parcel *last;
    lws_sorted_usec_list_t timer;
    bool should_repeat;
};

static void repeat(lws_sorted_usec_list_t *timer)
{
    struct mjpeg *mjpeg = lws_container_of(timer, struct mjpeg, timer);
    mjpeg->should_repeat = true;
    connection_wake(mjpeg->connection);
}

static void refill(struct request *request)
{
    struct mjpeg *mjpeg = request->state;
    struct connection *connection = request->connection;
    struct error error;
    if (mjpeg->last)
        viewer_acknowledge(mjpeg->viewer, mjpeg->last->header.number, &error);
    struct parcel *parcel = viewer_take(mjpeg->viewer);
    if (parcel) {
        parcel_free(mjpeg->last);
        mjpeg->last = parcel;
    } else if (!mjpeg->should_repeat) {
        request_pause(request);
        return;
    }
    mjpeg->should_repeat = false;
    lws_sul_schedule(lws_get_context(connection->wsi), 0, &mjpeg->timer, repeat, REPEAT_INTERVAL);
    if (!mjpeg->last) {
        spool_print(&connection->spool, "\r\n"); /* only writing shows that a client has left */
        return;
    }
    struct blob *file = mjpeg->last->parts[0].file;
    spool_print(&connection->spool,
                "--" BOUNDARY "\r\nContent-Type: image/jpeg\r\nContent-Length: %zu\r\n\r\n",
                file->size);
    spool_add(&connection->spool, file);
    spool_print(&connection->spool, "\r\n");
}

static void close_mjpeg(struct request *request)
{
    struct mjpeg *mjpeg = request->state;
    lws_sul_cancel(&mjpeg->timer);
    viewer_close(mjpeg->viewer);
    parcel_free(mjpeg->last);
    free(mjpeg);
    room_recount(request->server, request->stream);
}

void serve_mjpeg(struct request *request)
{
    respond_head(request, HTTP_STATUS_OK, "multipart/x-mixed-replace; boundary=" BOUNDARY, -1, "");
    if (request->is_head)
        return;
    struct connection *connection = request->connection;
    struct viewer_options options = {.waker = connection_waker(connection),
                                     .wants_whole_files = true};
    struct mjpeg *mjpeg = request->state = NEW(struct mjpeg);
    mjpeg->connection = connection;
    mjpeg->viewer = viewer_open(stream_delivery(request->stream), &options);
    request->refill = refill;
    request->on_close = close_mjpeg;
    viewer_start(mjpeg->viewer, CODEC_BIT(FRAME_JPEG));
    lws_sul_schedule(lws_get_context(connection->wsi), 0, &mjpeg->timer, repeat,
                     FIRST_PICTURE_TIME);
    room_recount(request->server, request->stream);
}
