/* CUDA events, which tell when a copy is over. A stream keeps its spare ones for the next copies.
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

/* Whether the work before the event is over, for better or worse. */
bool gpu_event_has_passed(const struct gpu_event *event);
bool gpu_event_wait(const struct gpu_event *event);
void gpu_event_destroy_spares(farglass_stream *stream);
