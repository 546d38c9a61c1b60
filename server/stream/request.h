/* Things that are asked of a stream, and answered after its next frame. */
#pragma once

#include <sys/queue.h>

#include "graph/journal.h"
#include "stream/inspection.h"
#include "stream/stream.h"

enum request_kind {
    REQUEST_LOADED, /* answered once the chain is open */
    REQUEST_FRAME,  /* a frame, of which nothing is sent back */
    REQUEST_PARAMS, /* the values, once the list suits the data */
    REQUEST_POST,
    REQUEST_INSPECTION,
};

struct request {
    TAILQ_ENTRY(request) link;
    enum request_kind kind;
    struct reply reply; /* for all but an inspection */
    struct inspection inspection;
    struct frame *frame; /* what is posted */
    struct kept kept;    /* the file that it came as */
};

TAILQ_HEAD(requests, request);

struct request *request_create(enum request_kind kind, struct reply reply);

/* Each answers the request, and frees it. request_answer() takes `message` over. */
void request_answer(struct request *request, json_t *message);
void request_show(struct request *request, const struct inspected *inspected);
void request_refuse(struct request *request, const struct error *error);

void requests_refuse(struct requests *requests, const struct error *error);
