#include "base/workers.h"

#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <sys/queue.h>

#include "base/log.h"
#include "base/memory.h"

enum { MAX_THREADS = 32, RANGES_PER_CORE = 4 };

struct job {
    TAILQ_ENTRY(job) link;
    void (*run)(void *context);
    void *context;
};

/* Lives on its caller's stack, and is listed while it has ranges to hand out. */
struct split {
    TAILQ_ENTRY(split) link;
    void (*run)(void *context, int first, int end);
    void *context;
    int count, step, next, running;
};

static struct {
    pthread_mutex_t lock;
    pthread_cond_t has_work, has_finished;
    TAILQ_HEAD(, split) splits;
    TAILQ_HEAD(, job) jobs;
    int unfinished_jobs, cores;
} pool = {
    .lock = PTHREAD_MUTEX_INITIALIZER,
    .has_work = PTHREAD_COND_INITIALIZER,
    .has_finished = PTHREAD_COND_INITIALIZER,
    .splits = TAILQ_HEAD_INITIALIZER(pool.splits),
    .jobs = TAILQ_HEAD_INITIALIZER(pool.jobs),
};

/* This and run_job() are entered and left with the lock held. */
static void run_range(struct split *split)
{
    int first = split->next, end = MIN(first + split->step, split->count);
    split->next = end;
    split->running++;
    if (end == split->count)
        TAILQ_REMOVE(&pool.splits, split, link);
    pthread_mutex_unlock(&pool.lock);
    split->run(split->context, first, end);
    pthread_mutex_lock(&pool.lock);
    if (--split->running == 0 && split->next == split->count)
        pthread_cond_broadcast(&pool.has_finished);
}

static void run_job(struct job *job)
{
    TAILQ_REMOVE(&pool.jobs, job, link);
    pthread_mutex_unlock(&pool.lock);
    job->run(job->context);
    pthread_mutex_lock(&pool.lock);
    free(job);
    if (--pool.unfinished_jobs == 0)
        pthread_cond_broadcast(&pool.has_finished);
}

/* Splits go first, because their callers are waiting. */
static void *work(void *unused)
{
    pthread_mutex_lock(&pool.lock);
    for (;;) {
        if (!TAILQ_EMPTY(&pool.splits))
            run_range(TAILQ_FIRST(&pool.splits));
        else if (!TAILQ_EMPTY(&pool.jobs))
            run_job(TAILQ_FIRST(&pool.jobs)); // NOLINT(clang-analyzer-unix.Malloc): unlinked first
        else
            pthread_cond_wait(&pool.has_work, &pool.lock);
    }
    return unused;
}

static void start_threads(void)
{
    cpu_set_t allowed;
    bool is_known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
    pool.cores = is_known ? MIN(CPU_COUNT(&allowed), MAX_THREADS) : MAX_THREADS;
    for (int i = 0; i < MAX(pool.cores, 2); i++) {
        pthread_t thread;
        int result = pthread_create(&thread, NULL, work, NULL);
        if (result != 0) {
            log_error("cannot start a worker thread: %s; raise `ulimit -u`", strerror(result));
            abort();
        }
        pthread_detach(thread);
    }
}

int workers_count(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_threads);
    return pool.cores;
}

void workers_split(int count, void (*run)(void *context, int first, int end), void *context)
{
    if (count <= 0)
        return;
    int cores = workers_count();
    struct split split = {.run = run, .context = context, .count = count};
    split.step = howmany(count, cores * RANGES_PER_CORE);
    pthread_mutex_lock(&pool.lock);
    TAILQ_INSERT_TAIL(&pool.splits, &split, link);
    for (int helpers = MIN(cores, count) - 1; helpers > 0; helpers--)
        pthread_cond_signal(&pool.has_work);
    while (split.next < count)
        run_range(&split);
    while (split.running > 0)
        pthread_cond_wait(&pool.has_finished, &pool.lock);
    pthread_mutex_unlock(&pool.lock);
}

void workers_post(void (*run)(void *context), void *context)
{
    workers_count();
    struct job *job = NEW(struct job);
    job->run = run;
    job->context = context;
    pthread_mutex_lock(&pool.lock);
    TAILQ_INSERT_TAIL(&pool.jobs, job, link);
    pool.unfinished_jobs++;
    pthread_cond_signal(&pool.has_work);
    pthread_mutex_unlock(&pool.lock);
}

void workers_drain(void)
{
    pthread_mutex_lock(&pool.lock);
    while (pool.unfinished_jobs > 0)
        pthread_cond_wait(&pool.has_finished, &pool.lock);
    pthread_mutex_unlock(&pool.lock);
}
