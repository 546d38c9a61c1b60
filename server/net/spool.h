/* One outgoing message, as ranges of shared blobs. It is written a fragment at a time, because
 * libwebsockets copies for each connection whatever the socket does not take at once. */
#pragma once

#include <jansson.h>
#include <libwebsockets.h>

#include "base/blob.h"

/* With all its headers, a fragment fits the largest packet that the kernel passes in one piece. */
enum { SPOOL_FRAGMENT = (64 << 10) - 256 };

/* All zeros is empty. */
struct spool {
    struct range {
        struct blob *blob;
        size_t from, to;
    } * ranges;
    int count, capacity, next;
    bool has_begun;
};

/* These two take a reference of their own. */
void spool_add(struct spool *spool, struct blob *blob);
void spool_add_range(struct spool *spool, struct blob *blob, size_t from, size_t to);

void spool_print(struct spool *spool, const char *format, ...) PRINTF_LIKE(2);

static inline bool spool_is_empty(const struct spool *spool)
{
    return spool->count == 0;
}

/* Bytes as they are, or a WebSocket message with this opcode. */
enum spool_kind { SPOOL_HTTP = 0, SPOOL_TEXT = 1, SPOOL_BINARY = 2 };

/* From a WRITEABLE callback: writes what the socket has room for, and asks for another callback if
 * some is left. False if the connection has failed. */
bool spool_write(struct spool *spool, struct lws *wsi, enum spool_kind kind);

void spool_free(struct spool *spool);

/* Takes over a string from malloc(). */
struct blob *blob_from_text(char *text);

/* Numbers are short where that is exact, such as 0.8. */
struct blob *blob_from_json(const json_t *json);
