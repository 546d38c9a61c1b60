/* The samples of a stream's curves. All of a run's are kept, at 16 bytes each, and every server is
 * sent them from the first. So none is lost when a server dies, even if it had them already.
 *
 * A value that is on a GPU gets its place in the log at once, and is filled in when its copy has
 * ended. Samples are sent in order, up to the first such place. */
#pragma once

#include <sys/queue.h>

#include "driver.h"
#include "gpu_event.h"
#include "pool.h"
#include "steps.h"

enum {
    MOST_SAMPLES = 1 << 28,
    BLOCK_SAMPLES = WIRE_MOST_BYTES / sizeof(struct wire_sample),
    CURVE_BUCKETS = 2 * WIRE_MOST_CURVES,
    READBACK_CELL_BYTES = 8, /* the widest real type */
};

struct curve {
    char *name;
    struct last_step last_step;
};

/* The values of one plot() that one CUDA stream is copying to the host, one to a cell. */
struct readback {
    STAILQ_ENTRY(readback) in_queue;
    uint64_t sequence;
    struct region cells;
    struct gpu_event *written;
    bool is_spoiled; /* its plot() failed, so it only waits to be freed */
    size_t first;    /* the log's length before that plot() */
    int count;
    struct readback_value {
        int index; /* in that plot() */
        farglass_type type;
    } values[];
};

STAILQ_HEAD(readback_list, readback);

struct samples {
    /* These are changed with both locks held, so either is enough to read them. */
    struct curve curves[WIRE_MOST_CURVES];
    int curve_count;
    uint16_t buckets[CURVE_BUCKETS]; /* a hash table of the names: a curve's index plus 1 */
    struct wire_sample **blocks;
    size_t count, block_count;

    struct readback_list readbacks; /* oldest first */
    struct pool pools[MOST_DEVICES];
    int64_t readback_at; /* when the last was queued */
    int64_t send_at;     /* when the link's thread will send what has gathered; 0 if nothing has */
};

/* How much this server has been sent. */
struct sent_samples {
    int curves;
    size_t count;
};

/* These need the lock. */

void samples_init(struct samples *samples);

/* The index of the curve of that name, or -1. */
int samples_find_curve(const struct samples *samples, const char *name);

/* Adds that curve if it is new, and returns its index. -1 on failure. */
int samples_add_curve(struct samples *samples, const char *name);

/* Takes back the newest curves, which have no samples and have not been sent. */
void samples_keep_curves(struct samples *samples, int count);

/* Makes room for `count` more. */
int samples_reserve(struct samples *samples, size_t count);

static inline struct wire_sample *samples_at(const struct samples *samples, size_t index)
{
    return &samples->blocks[index / BLOCK_SAMPLES][index % BLOCK_SAMPLES];
}

static inline bool samples_are_copying(const struct samples *samples)
{
    return !STAILQ_EMPTY(&samples->readbacks);
}

/* Has the link's thread send the new samples soon, with any that follow meanwhile. */
void samples_send_soon(farglass_stream *stream);

/* For the watcher: fills in the values whose copies have ended. It unlocks meanwhile. */
void samples_collect(farglass_stream *stream);

void samples_flush(farglass_stream *stream);

/* Once the threads have ended. */
void samples_free(struct samples *samples);
