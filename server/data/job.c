#include "data/job.h"

#include "base/workers.h"

static void destroy(struct job *job)
{
    pthread_mutex_destroy(&job->lock);
    job->ops->destroy(job);
}

static void work(void *context)
{
    struct job *job = context;
    job->ops->run(job);
    pthread_mutex_lock(&job->lock);
    job->is_done = true;
    bool is_dropped = job->is_dropped;
    if (!is_dropped)
        waker_wake(job->waker);
    pthread_mutex_unlock(&job->lock);
    if (is_dropped)
        destroy(job);
}

void job_start(struct job *job, const struct job_ops *ops, const struct waker *waker)
{
    *job = (struct job){ops, .lock = PTHREAD_MUTEX_INITIALIZER, .is_done = !waker};
    if (waker) {
        job->waker = *waker;
        workers_post(work, job);
    } else {
        ops->run(job);
    }
}

bool job_is_done(struct job *job)
{
    pthread_mutex_lock(&job->lock);
    bool is_done = job->is_done;
    pthread_mutex_unlock(&job->lock);
    return is_done;
}

void job_drop(struct job *job)
{
    if (!job)
        return;
    pthread_mutex_lock(&job->lock);
    job->is_dropped = true;
    bool is_done = job->is_done;
    pthread_mutex_unlock(&job->lock);
    if (is_done)
        destroy(job);
}
