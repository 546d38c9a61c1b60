/* CUDA events, which tell when a copy is over. A stream keeps its spare ones for the next copies.
 *
 * They are polled. The kind that a thread can sleep on holds its caller up once about 56 of them
 * are queued, which a loop that is ahead of its GPU soon reaches.
 */
#pragma once

#include "farglass.h"

struct gpu_event {
    void *handle, *context;
    struct gpu_event *next_spare;
};

/* Without the lock. `context` is current. NULL on failure, and farglass_error() says why. */
struct gpu_event *gpu_event_take(farglass_stream *stream, void *context);

/* With the lock. Accepts NULL. */
void gpu_event_release(farglass_stream *stream, struct gpu_event *event);

/* These are for the watcher, and change its context. */

enum event_state { EVENT_PENDING, EVENT_PASSED, EVENT_FAILED };

enum event_state gpu_event_query(const struct gpu_event *event);

/* Polls without a pause for `spin_us`, and then sleeps between polls. False if CUDA has failed. */
bool gpu_event_wait(const struct gpu_event *event, int64_t spin_us);
void gpu_event_destroy_spares(farglass_stream *stream);
