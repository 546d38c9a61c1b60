/* The routes that answer with a snapshot. */
#include <poll.h>

#include "base/clock.h"
#include "base/memory.h"
#include "encode/npy.h"
#include "encode/regions.h"
#include "net/parts.h"
#include "net/routes.h"

#define HANG_UP_INTERVAL (50 * MILLISECOND)

struct transfer {
    struct connection *connection;
    enum snapshot_format format;
    struct download *download;
    lws_sorted_usec_list_t timer;
};

struct npy_parts {
    struct array array;
    int64_t next;
};

/* The library does not read during a response, so it cannot tell that the client has left. */
static void check_hang_up(lws_sorted_usec_list_t *timer)
{
    struct connection *connection = lws_container_of(timer, struct transfer, timer)->connection;
    struct pollfd socket = {lws_get_socket_fd(connection->wsi), POLLRDHUP};
    if (poll(&socket, 1, 0) > 0)
        connection_drop(connection);
    else
        lws_sul_schedule(lws_get_context(connection->wsi), 0, timer, check_hang_up,
                         HANG_UP_INTERVAL);
}

static struct blob *next_part(void *context, struct error *error)
{
    struct npy_parts *parts = context;
    return npy_encode_part(&parts->array, parts->next++, error);
}

static void free_parts(void *context)
{
    struct npy_parts *parts = context;
    array_release(&parts->array);
    free(parts);
}

static void respond_when_ready(struct exchange *exchange)
{
    struct transfer *transfer = exchange->state;
    const char *type = transfer->format == SNAPSHOT_PNG    ? "image/png"
                       : transfer->format == SNAPSHOT_JPEG ? "image/jpeg"
                                                           : "application/octet-stream";
    struct error error;
    const struct snapshot_result *result = download_poll(transfer->download, &error);
    if (!result && !error.code) {
        exchange_pause(exchange);
        return;
    }
    lws_sul_cancel(&transfer->timer);
    exchange->refill = NULL;
    if (!result) {
        respond_error(exchange, &error);
    } else if (result->file) {
        respond(exchange, HTTP_STATUS_OK, type, result->file);
    } else {
        struct npy_parts *parts = NEW(struct npy_parts);
        parts->array = array_ref(&result->array);
        respond_in_parts(exchange, type, (long long)npy_size(&parts->array),
                         (struct part_maker){next_part, free_parts, parts});
    }
}

static void end_transfer(struct exchange *exchange)
{
    struct transfer *transfer = exchange->state;
    lws_sul_cancel(&transfer->timer);
    download_close(transfer->download);
    free(transfer);
}

static bool read_options(struct lws *wsi, struct snapshot_options *options, struct error *error)
{
    char text[8], *end;
    if (options->format == SNAPSHOT_DATA) {
        url_argument(wsi, "layer", options->layer, sizeof options->layer);
        url_argument(wsi, "part", options->part, sizeof options->part);
    } else {
        url_argument(wsi, "pass", options->pass, sizeof options->pass);
    }
    if (!url_argument(wsi, "fit", text, sizeof text))
        return true;
    long fit = strtol(text, &end, 10);
    options->fit = snapshot_is_picture(options) ? (int)fit : 0;
    return (!*end && fit >= 1 && fit <= PICTURE_MAX_SIDE) ||
           FAIL(error, ERROR_BAD_REQUEST, "fit must be from 1 to %d", PICTURE_MAX_SIDE);
}

static void serve_snapshot(struct exchange *exchange, enum snapshot_format format)
{
    struct connection *connection = exchange->connection;
    struct server *server = exchange->server;
    struct snapshot_queue *queue =
        exchange->role == ROLE_CONTROL ? server->owner_snapshots : server->guest_snapshots;
    struct snapshot_options options = {.format = format};
    struct download *download;
    struct error error;
    if (!read_options(connection->wsi, &options, &error) ||
        !(download = download_open(queue, exchange->stream, &options, connection_waker(connection),
                                   &error))) {
        respond_error(exchange, &error);
        return;
    }
    struct transfer *transfer = exchange->state = NEW(struct transfer);
    *transfer = (struct transfer){connection, format, download};
    exchange->refill = respond_when_ready;
    exchange->on_close = end_transfer;
    exchange_pause(exchange);
    lws_sul_schedule(lws_get_context(connection->wsi), 0, &transfer->timer, check_hang_up,
                     HANG_UP_INTERVAL);
}

void serve_png(struct exchange *exchange)
{
    serve_snapshot(exchange, SNAPSHOT_PNG);
}

void serve_jpeg(struct exchange *exchange)
{
    serve_snapshot(exchange, SNAPSHOT_JPEG);
}

void serve_npy(struct exchange *exchange)
{
    serve_snapshot(exchange, SNAPSHOT_NPY);
}

void serve_data(struct exchange *exchange)
{
    serve_snapshot(exchange, SNAPSHOT_DATA);
}
