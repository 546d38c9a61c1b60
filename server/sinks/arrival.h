/* A source's frame on its way into history, or in it. At first it may lie in a program's slot. A
 * worker then puts a copy in its place. It is shared between threads by reference counting. */
#pragma once

#include <pthread.h>

#include "data/frame.h"
#include "data/pass.h"

struct arrival {
    /* Constant. */
    int64_t number; /* counts the frames of its stream, stored or not */
    int run;        /* counts the runs of its stream */
    struct frame_stamp stamp;
    bool supersedes; /* it is the frame before it, with more of that step's layers */
    struct array_size {
        uint64_t version;
        size_t bytes;
    } * arrays;
    int array_count;
    size_t other_bytes; /* of its descriptions and its JSON */

    /* Private. */
    atomic_int references;
    pthread_mutex_t lock;
    struct frame *frame;
};

/* Takes a reference to `frame`. The caller sets `number`, `run` and `supersedes`. */
struct arrival *arrival_create(struct frame *frame);

/* Both accept NULL. */
struct arrival *arrival_ref(struct arrival *arrival);
void arrival_unref(struct arrival *arrival);

/* A reference to its frame, or NULL if that could not be copied. */
struct frame *arrival_frame(struct arrival *arrival);

/* Takes over `copy`, which is NULL if none could be made. */
void arrival_replace_frame(struct arrival *arrival, struct frame *copy);

/* The memory that it takes, but for the arrays that it shares with `other`, which may be NULL. */
size_t arrival_bytes(const struct arrival *arrival, const struct arrival *other);
