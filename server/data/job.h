/* Work that a pass hands to a worker, and may lose interest in. An implementation puts a
 * `struct job` first in its own struct. */
#pragma once

#include <pthread.h>

#include "data/pass.h"

struct job;

struct job_ops {
    void (*run)(struct job *job);
    void (*destroy)(struct job *job); /* frees the whole struct, on any thread */
};

/* Its members are private. */
struct job {
    const struct job_ops *ops;
    struct waker waker;
    pthread_mutex_t lock; /* guards these two. Whoever sets the second destroys the job */
    bool is_done, is_dropped;
};

/* Without a waker it runs at once, on the caller's thread. */
void job_start(struct job *job, const struct job_ops *ops, const struct waker *waker);

bool job_is_done(struct job *job);

/* Accepts NULL, and a job that is not done, whose waker is then never called. */
void job_drop(struct job *job);
