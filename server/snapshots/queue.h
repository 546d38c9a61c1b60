/* The snapshots that clients are waiting for or downloading. Equal ones are made and kept once, one
 * that nobody wants any more is dropped, and their number and bytes are limited. They are made on
 * the queue's own threads, which give way to others. Any thread may call these. */
#pragma once

#include "snapshots/maker.h"

struct snapshot_limits {
    int downloads; /* waiting or in progress */
    size_t bytes;  /* of all snapshots but the largest, so that one of any size can be had */
};

struct snapshot_queue;

struct snapshot_queue *snapshot_queue_create(struct engine *engine, struct snapshot_limits limits,
                                             struct error *error);

/* Once every download has been closed, and before the engine is destroyed. Accepts NULL. */
void snapshot_queue_destroy(struct snapshot_queue *queue);

struct snapshot_counters {
    size_t bytes; /* that its snapshots hold, or may come to hold */
    uint64_t made;
};

struct snapshot_counters snapshot_queue_counters(struct snapshot_queue *queue);

/* One client's wish for a snapshot that includes every update accepted so far. */
struct download;

/* The waker is called when download_poll() has news, and never after download_close(). Past a
 * limit, this or the download fails with ERROR_BUSY. */
struct download *download_open(struct snapshot_queue *queue, struct stream *stream,
                               const struct snapshot_options *options, struct waker waker,
                               struct error *error);

/* NULL while it is being made, and then `error` has no code; or if it has failed. The result lasts
 * until the download is closed. */
const struct snapshot_result *download_poll(struct download *download, struct error *error);

void download_close(struct download *download);
