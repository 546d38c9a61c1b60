/* One outgoing message, as ranges of shared blobs. It is written a fragment at a time, because
 * libwebsockets copies for each connection whatever the socket does not take at once. */
#pragma once

#include <jansson.h>
#include <libwebsockets.h>

#include "base/blob.h"

/* With all its headers, a fragment fits the largest packet that the kernel passes in one piece. */
enum { SEND_FRAGMENT = (64 << 10) - 256 };

/* All zeros is empty. */
struct send_queue {
    struct range {
        struct blob *blob;
        size_t from, to;
    } * ranges;
    int count, capacity, next;
    bool has_begun;
};

/* These two take a reference of their own. */
void send_queue_add(struct send_queue *queue, struct blob *blob);
void send_queue_add_range(struct send_queue *queue, struct blob *blob, size_t from, size_t to);

void send_queue_print(struct send_queue *queue, const char *format, ...) PRINTF_LIKE(2);

static inline bool send_queue_is_empty(const struct send_queue *queue)
{
    return queue->count == 0;
}

/* Bytes as they are, or a WebSocket message with this opcode. */
enum send_kind { SEND_HTTP = 0, SEND_TEXT = 1, SEND_BINARY = 2 };

/* From a WRITEABLE callback: writes what the socket has room for, and asks for another callback if
 * some is left. False if the connection has failed. */
bool send_queue_write(struct send_queue *queue, struct lws *wsi, enum send_kind kind);

void send_queue_free(struct send_queue *queue);

/* Takes over a string from malloc(). */
struct blob *blob_from_text(char *text);

/* Numbers are short where that is exact, such as 0.8. `flags` are Jansson's, and the caller frees
 * the text. */
char *text_from_json(const json_t *json, size_t flags);
struct blob *blob_from_json(const json_t *json);
