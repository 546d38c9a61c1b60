/* Makes one snapshot of a stream that others may be watching, on a thread that can afford to wait.
 * The render thread's share comes in short pieces with rests between them, so a large picture is
 * painted a band at a time while the stream goes on. */
#pragma once

#include "snapshots/snapshot.h"
#include "stream/engine.h"

/* Spaces out the render thread's work for snapshots. Makers may share one. All zeros is rested. */
struct pacer {
    _Atomic int64_t rested_at;
    atomic_bool is_cancelled; /* nobody waits any more */
};

/* What a snapshot would be, known before anything is copied. */
struct snapshot_plan {
    uint64_t version; /* with the next two: equal for equal files of one stream and options */
    uint32_t revision;
    int64_t element_count; /* of a whole array, since a series grows under one version */
    size_t bytes;          /* the most host memory that making and keeping it takes */
    bool is_in_parts;      /* an array that is too large to become one file in memory */
};

struct snapshot_maker {
    struct engine *engine;
    struct pacer *pacer;
    struct stream *stream;
    struct snapshot_options options;
    /* Returning false ends the work. The first is called once, on the render thread, and the second
     * before each band. */
    bool (*approve)(void *context, const struct snapshot_plan *plan, struct error *error);
    bool (*is_wanted)(void *context, struct error *error);
    void *context;
};

/* One member is set. */
struct snapshot_result {
    struct blob *file;
    struct array array; /* for npy_encode_part() */
};

/* Sleeps until the render thread has had its rest. Call it before each snapshot. */
void pacer_wait(const struct pacer *pacer);

bool snapshot_make(const struct snapshot_maker *maker, struct snapshot_result *result,
                   struct error *error);
