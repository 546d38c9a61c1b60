/* The inside of a recorder. recorder.c has what other threads call, and thread.c the writing. */
#pragma once

#include <pthread.h>
#include <sys/queue.h>

#include "base/bell.h"
#include "data/curves/view.h"
#include "sinks/recorder.h"

struct reservation {
    TAILQ_ENTRY(reservation) link;
    struct recorder *recorder;
    int64_t number;
    bool is_filled;
    struct frame *frame;
    json_t *settings;
    size_t bytes;
};

struct recorder {
    /* Constant. */
    char *folder, *run;
    struct bell work, opened;

    pthread_mutex_t waker_lock; /* is held while the waker runs, and taken before `lock` */
    struct waker waker;

    pthread_mutex_t lock; /* guards the rest */
    bool has_folder, has_failed, is_closed;
    int64_t first_step;

    TAILQ_HEAD(, reservation) queue; /* the first stays while it is being written */
    int queued_count;
    size_t queued_bytes;
    json_t *last_versions; /* of the arrays of the last frame that was queued */

    struct curves *curves;        /* NULL before it is attached, and once it is closed */
    struct curves_view last_view; /* as they were then */
    uint64_t settled_version;     /* of the curves when all was last written, or could not be */
    bool is_awaited;

    /* Numbers of frames: the highest so far, the highest that earlier servers dealt with, and the
     * highest that has been written or counted in the folder, or could not be. */
    int64_t last_number, resumed_number, settled_number;
    int64_t written;
    struct error trouble; /* the last cause of a skip or a failure */
    unsigned causes;      /* a bit for the code of each so far */
    bool is_trouble_new, is_failing;
    int64_t told_skipped, told_at;
};

/* How many are closed, and still hold their folders. */
extern atomic_int recorders_finishing;

/* Starts the thread, which frees the recorder once it is closed and has finished. */
bool recorder_start(struct recorder *recorder, struct error *error);

/* With the lock held. */
void recorder_note_trouble(struct recorder *recorder, const struct error *cause);

void recorder_free(struct recorder *recorder);
