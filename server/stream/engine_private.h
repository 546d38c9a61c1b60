/* The inside of the engine: engine.c has its threads, and engine_streams.c its list. */
#pragma once

#include "base/bell.h"
#include "stream/stream_private.h"

enum { LOADER_COUNT = 2 };

struct loader {
    struct engine *engine;
    pthread_t thread;
    bool is_running;
    struct bell bell;
};

struct call;

struct engine {
    struct engine_common common;
    pthread_t render_thread;
    struct bell render_bell, started;
    struct error start_error;
    struct loader loaders[LOADER_COUNT];
    atomic_bool is_stopping, are_workers_idle;
    _Atomic int64_t turn_started_at; /* 0 between turns */

    /* Only the render thread closes a stream, so it needs no references of its own. */
    pthread_mutex_t lock; /* guards the rest */
    struct stream **streams, **removed;
    int stream_count, removed_count;
    struct call *calls;
    bool refuses_calls;
};

/* With the lock held. */
struct stream *engine_find_name(const struct engine *engine, const char *name);

/* With the lock held. Makes a stream, whose label is the plan's name. It takes `given`, which may
 * be NULL, over, even if it fails. The list has the only reference. */
struct stream *engine_append(struct engine *engine, const char *name,
                             const struct stream_plan *plan, enum feed feed, struct pass *given,
                             struct error *error);

/* On the render thread: closes the streams that were removed, once nobody else holds them. */
void engine_close_removed(struct engine *engine);

/* Makes a POSTed stream again, from the file that the journal kept. */
struct pass *engine_restore_posted(struct blob *file, struct error *error);

/* For a new run with no folder of its own, whose id is `run`, and for a new POSTed stream. */
void engine_offer_recording(struct engine *engine, struct stream *stream, const char *run);
