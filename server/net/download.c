/* The routes that answer with a snapshot. */
#include <poll.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/workers.h"
#include "encode/npy.h"
#include "encode/regions.h"
#include "net/routes.h"

#define HANG_UP_INTERVAL (50 * MILLISECOND)

struct transfer {
    struct connection *connection;
    enum snapshot_format format;
    struct download *download;
    lws_sorted_usec_list_t timer;
    /* For an array that goes in parts, each encoded when the one before it has been sent. */
    const struct array *array;
    int64_t next_part;
    bool is_encoding;
};

struct part_job {
    struct array array;
    int64_t index;
    struct reply reply;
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

static void encode_part(void *context)
{
    struct part_job *job = context;
    struct error error;
    struct blob *part = npy_encode_part(&job->array, job->index, &error);
    job->reply.send(job->reply.context,
                    &(struct answer){.file = part, .error = part ? NULL : &error});
    blob_unref(part);
    array_release(&job->array);
    free(job);
}

/* The status has been sent, so all that the client can be told is that the file is short. */
static void cut_short(struct connection *connection, const struct error *error)
{
    log_warn("a download was cut short: %s", error->message);
    connection_drop(connection);
}

static void hear_part(struct connection *connection, const struct answer *answer, UNUSED int64_t id)
{
    struct exchange *exchange = connection->exchange;
    struct transfer *transfer = exchange->state;
    if (answer->error) {
        cut_short(connection, answer->error);
        return;
    }
    transfer->is_encoding = false;
    if (++transfer->next_part == npy_part_count(transfer->array))
        exchange->refill = NULL;
    send_queue_add(&connection->send_queue, answer->file);
    connection_expect_progress(connection);
    connection_wake(connection);
}

static void ask_for_part(struct exchange *exchange)
{
    struct transfer *transfer = exchange->state;
    struct reply reply;
    struct error error;
    exchange_pause(exchange);
    if (transfer->is_encoding)
        return;
    transfer->is_encoding = true;
    if (!connection_ask(exchange->connection, hear_part, 0, &reply, &error)) {
        cut_short(exchange->connection, &error);
        return;
    }
    struct part_job *job = NEW(struct part_job);
    *job = (struct part_job){array_ref(transfer->array), transfer->next_part, reply};
    workers_post(encode_part, job);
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
        transfer->array = &result->array;
        respond_head(exchange, HTTP_STATUS_OK, type, (long long)npy_size(transfer->array), "");
        exchange->refill = exchange->is_head ? NULL : ask_for_part;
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
    if (options->format != SNAPSHOT_DATA)
        url_argument(wsi, "pass", options->pass, sizeof options->pass);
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
