/* Things that are asked of a stream, and answered after its next frame. */
#pragma once

#include <sys/queue.h>

#include "encode/jpeg.h"
#include "stream/frame.h"
#include "stream/stream.h"

enum request_kind {
    REQUEST_LOADED, /* answered once the chain is open */
    REQUEST_FRAME,  /* a frame, of which nothing is sent back */
    REQUEST_POST,
    REQUEST_SNAPSHOT,
    REQUEST_PROBE,
};

struct request {
    TAILQ_ENTRY(request) link;
    enum request_kind kind;
    struct reply reply;
    struct snapshot_options snapshot;
    int x, y;
    struct bitmap bitmap; /* what is posted, or a snapshot's pixels on their way to a file */
    struct meaning meaning;
};

TAILQ_HEAD(requests, request);

/* What all streams' answers are made with, on the render thread. */
struct request_tools {
    int fixed_width, fixed_height;
    struct jpeg_encoder *jpeg;
    struct gpu_buffer probed;
};

struct request *request_create(enum request_kind kind, struct reply reply);

/* Each sends the reply, now or from a worker, and frees the request. The last two wait for the GPU.
 */
void request_answer(struct request *request, struct answer answer);
void request_serve_snapshot(struct request *request, struct frame *frame,
                            struct request_tools *tools);
void request_serve_probe(struct request *request, struct frame *frame, struct request_tools *tools);
