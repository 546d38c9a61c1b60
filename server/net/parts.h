/* A response that is too large to hold in memory. Each part is made on a worker, once the part
 * before it has been sent. */
#pragma once

#include "net/exchange.h"

struct part_maker {
    /* On a worker, one call at a time. An empty part ends a file of unknown length. */
    struct blob *(*next)(void *context, struct error *error);
    void (*free)(void *context); /* on any thread */
    void *context;
};

/* Takes over `maker`. A `length` of -1 is unknown. If a part cannot be made, the cause is logged
 * and the connection is dropped, so the client sees that its file is short. */
void respond_in_parts(struct exchange *exchange, const char *type, long long length,
                      struct part_maker maker);

/* Answers with a file that a worker has made, or with `error` if it is NULL. Takes over `file`. */
void reply_with_file(struct reply reply, struct blob *file, const struct error *error);
