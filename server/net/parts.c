#include "net/parts.h"

#include "base/log.h"
#include "base/memory.h"
#include "base/workers.h"

/* It lies in a blob, so that a worker's reference can outlast the exchange. */
struct transfer {
    struct part_maker maker;
    struct reply reply; /* for the part that is being made */
    /* The rest is the network thread's. */
    long long bytes_left; /* -1 if the file is sent in chunks */
    bool is_making;
};

static struct transfer *transfer_in(struct blob *blob)
{
    return (struct transfer *)blob->data;
}

void reply_with_file(struct reply reply, struct blob *file, const struct error *error)
{
    reply.send(reply.context, &(struct answer){.file = file, .error = file ? NULL : error});
    blob_unref(file);
}

static void make_part(void *blob)
{
    struct transfer *transfer = transfer_in(blob);
    struct error error;
    struct blob *part = transfer->maker.next(transfer->maker.context, &error);
    reply_with_file(transfer->reply, part, &error);
    blob_unref(blob);
}

static void cut_short(struct exchange *exchange, const struct error *error)
{
    log_warn("%s: a download was cut short: %s", exchange->name, error->message);
    exchange->refill = NULL;
    connection_drop(exchange->connection);
}

/* Chunks let the client tell a file that has ended from one that was cut short. */
static void queue_chunk(struct send_queue *queue, struct blob *part)
{
    send_queue_print(queue, "%zx\r\n", part->size);
    if (part->size > 0)
        send_queue_add(queue, part);
    send_queue_print(queue, "\r\n");
}

static void hear_part(struct connection *connection, const struct answer *answer, UNUSED int64_t id)
{
    struct exchange *exchange = connection->exchange;
    struct transfer *transfer = transfer_in(exchange->parts);
    if (answer->error) {
        cut_short(exchange, answer->error);
        return;
    }
    transfer->is_making = false;
    if (transfer->bytes_left < 0) {
        queue_chunk(&connection->send_queue, answer->file);
    } else {
        send_queue_add(&connection->send_queue, answer->file);
        transfer->bytes_left -= (long long)answer->file->size;
    }
    if (transfer->bytes_left == 0 || answer->file->size == 0)
        exchange->refill = NULL;
    connection_expect_progress(connection);
    connection_wake(connection);
}

static void ask_for_part(struct exchange *exchange)
{
    struct transfer *transfer = transfer_in(exchange->parts);
    struct error error;
    exchange_pause(exchange);
    if (transfer->is_making)
        return;
    transfer->is_making = true;
    if (connection_ask(exchange->connection, hear_part, 0, &transfer->reply, &error))
        workers_post(make_part, blob_ref(exchange->parts));
    else
        cut_short(exchange, &error);
}

static void free_transfer(void *context)
{
    struct transfer *transfer = context;
    transfer->maker.free(transfer->maker.context);
    free(transfer);
}

void respond_in_parts(struct exchange *exchange, const char *type, long long length,
                      struct part_maker maker)
{
    struct transfer *transfer = NEW(struct transfer);
    *transfer = (struct transfer){.maker = maker, .bytes_left = length};
    exchange->parts = blob_wrap(transfer, sizeof *transfer, free_transfer, transfer);
    exchange->refill = exchange->is_head ? NULL : ask_for_part;
    respond_head(exchange, HTTP_STATUS_OK, type, length,
                 length < 0 ? "Transfer-Encoding: chunked\r\n" : "");
}
