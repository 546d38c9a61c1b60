#include "snapshots/queue.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/queue.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/log.h"
#include "base/memory.h"
#include "encode/npy.h"

/* With two, a thumbnail need not wait for a huge picture. They get a third of what a thread of the
 * render loop or of the watched job gets, so they still finish on a machine that is full. */
enum { THREAD_COUNT = 2, NICENESS = 5 };

enum state {
    QUEUED,     /* a request with the same options can join it */
    INSPECTING, /* it may be too old for a new request, and has no plan yet */
    ENCODING,   /* from here on, a request that comes to the same plan joins it */
    READY,
    FAILED,
};

struct snapshot {
    TAILQ_ENTRY(snapshot) link;
    struct snapshot_queue *queue;
    struct stream *stream;
    struct snapshot_options options;
    enum state state;
    struct snapshot_plan plan;
    LIST_HEAD(, download) downloads;
    struct snapshot_result result;
};

struct download {
    LIST_ENTRY(download) link;
    struct snapshot_queue *queue;
    struct snapshot *snapshot; /* NULL once it has failed */
    struct waker waker;
    struct error error;
};

struct snapshot_queue {
    struct engine *engine;
    struct snapshot_limits limits;
    struct pacer pacer;
    pthread_t threads[THREAD_COUNT];
    int thread_count;

    pthread_mutex_t lock; /* for the rest, and all snapshots and downloads */
    pthread_cond_t has_work;
    TAILQ_HEAD(, snapshot) snapshots; /* oldest first */
    int download_count;
    uint64_t made_count;
    bool is_stopping;
};

static bool asks_the_same(const struct snapshot *snapshot, const struct stream *stream,
                          const struct snapshot_options *options)
{
    const struct snapshot_options *own = &snapshot->options;
    return snapshot->stream == stream && own->format == options->format &&
           own->fit == options->fit && strcmp(own->pass, options->pass) == 0 &&
           strcmp(own->layer, options->layer) == 0 && strcmp(own->part, options->part) == 0;
}

static struct snapshot *find_twin(const struct snapshot *snapshot, const struct snapshot_plan *plan)
{
    struct snapshot *other;
    TAILQ_FOREACH (other, &snapshot->queue->snapshots, link)
        if ((other->state == ENCODING || other->state == READY) &&
            asks_the_same(other, snapshot->stream, &snapshot->options) &&
            other->plan.version == plan->version && other->plan.revision == plan->revision &&
            other->plan.element_count == plan->element_count)
            return other;
    return NULL;
}

/* `largest` gets the share of the one that does not count against the limit. */
static size_t count_bytes(const struct snapshot_queue *queue, size_t *largest)
{
    size_t total = *largest = 0;
    const struct snapshot *snapshot;
    const struct download *download;
    TAILQ_FOREACH (snapshot, &queue->snapshots, link) {
        size_t part = snapshot->plan.is_in_parts ? NPY_PART_BYTES : 0;
        *largest = MAX(*largest, snapshot->plan.bytes + part);
        total += snapshot->plan.bytes;
        LIST_FOREACH (download, &snapshot->downloads, link)
            total += part;
    }
    return total;
}

static bool is_over_limit(const struct snapshot_queue *queue)
{
    size_t largest, total = count_bytes(queue, &largest);
    return total > largest + queue->limits.bytes;
}

static void join(struct download *download, struct snapshot *snapshot)
{
    if (download->snapshot)
        LIST_REMOVE(download, link);
    if (snapshot)
        LIST_INSERT_HEAD(&snapshot->downloads, download, link);
    download->snapshot = snapshot;
}

static void refuse(struct download *download, const struct error *error)
{
    join(download, NULL);
    download->error = *error;
    waker_wake(download->waker);
}

static void wake_downloads(const struct snapshot *snapshot)
{
    const struct download *download;
    LIST_FOREACH (download, &snapshot->downloads, link)
        waker_wake(download->waker);
}

/* One that a thread is working on is left to that thread. */
static void free_if_unwanted(struct snapshot *snapshot)
{
    if (!LIST_EMPTY(&snapshot->downloads) || snapshot->state == INSPECTING ||
        snapshot->state == ENCODING)
        return;
    TAILQ_REMOVE(&snapshot->queue->snapshots, snapshot, link);
    blob_unref(snapshot->result.file);
    array_release(&snapshot->result.array);
    stream_unref(snapshot->stream);
    free(snapshot);
}

/* Moves the downloads to an equal snapshot if there is one, and refuses those that do not fit. */
static bool approve(void *context, const struct snapshot_plan *plan, struct error *error)
{
    struct snapshot *snapshot = context;
    struct snapshot_queue *queue = snapshot->queue;
    error_set(error, ERROR_BUSY,
              "other snapshots that are being made or downloaded leave no room for this one; try "
              "again shortly, or raise --snapshot-memory");
    pthread_mutex_lock(&queue->lock);
    struct snapshot *twin = find_twin(snapshot, plan), *target = twin ? twin : snapshot;
    int newcomers = 0;
    struct download *download;
    LIST_FOREACH (download, &snapshot->downloads, link)
        newcomers++;
    while (twin && !LIST_EMPTY(&snapshot->downloads))
        join(LIST_FIRST(&snapshot->downloads), twin);
    if (!twin)
        snapshot->plan = *plan;
    bool takes_memory = !twin || plan->is_in_parts;
    for (; takes_memory && newcomers > 0 && is_over_limit(queue); newcomers--)
        refuse(LIST_FIRST(&target->downloads), error); /* the newest are first */
    if (target->state == READY)
        wake_downloads(target);
    bool goes_on = !LIST_EMPTY(&snapshot->downloads);
    if (goes_on)
        snapshot->state = ENCODING;
    else
        snapshot->plan = (struct snapshot_plan){0};
    pthread_cond_signal(&queue->has_work); /* the stream's next snapshot need wait no longer */
    pthread_mutex_unlock(&queue->lock);
    return goes_on;
}

static bool is_wanted(void *context, struct error *error)
{
    struct snapshot *snapshot = context;
    pthread_mutex_lock(&snapshot->queue->lock);
    bool is_abandoned = LIST_EMPTY(&snapshot->downloads);
    if (is_abandoned)
        snapshot->state = INSPECTING; /* so that nobody joins it now */
    pthread_mutex_unlock(&snapshot->queue->lock);
    return !is_abandoned || FAIL(error, ERROR_UNAVAILABLE, "the snapshot was abandoned");
}

/* Entered and left with the lock held. */
static void make(struct snapshot *snapshot)
{
    struct snapshot_queue *queue = snapshot->queue;
    struct snapshot_maker maker = {queue->engine,     &queue->pacer, snapshot->stream,
                                   snapshot->options, approve,       is_wanted,
                                   snapshot};
    struct error error;
    snapshot->state = INSPECTING;
    pthread_mutex_unlock(&queue->lock);
    bool ok = snapshot_make(&maker, &snapshot->result, &error);
    pthread_mutex_lock(&queue->lock);
    snapshot->state = ok ? READY : FAILED;
    queue->made_count += ok;
    if (snapshot->result.file)
        snapshot->plan.bytes = snapshot->result.file->size;
    while (!ok && !LIST_EMPTY(&snapshot->downloads))
        refuse(LIST_FIRST(&snapshot->downloads), &error);
    wake_downloads(snapshot);
    pthread_cond_signal(&queue->has_work);
    free_if_unwanted(snapshot);
}

static bool is_being_inspected(const struct snapshot_queue *queue, const struct stream *stream)
{
    const struct snapshot *snapshot;
    TAILQ_FOREACH (snapshot, &queue->snapshots, link)
        if (snapshot->state == INSPECTING && snapshot->stream == stream)
            return true;
    return false;
}

/* A stream may take long to bring a frame, as while it compiles, so each gets one thread to wait.
 */
static struct snapshot *find_next(const struct snapshot_queue *queue)
{
    struct snapshot *snapshot;
    TAILQ_FOREACH (snapshot, &queue->snapshots, link)
        if (snapshot->state == QUEUED && !is_being_inspected(queue, snapshot->stream))
            return snapshot;
    return NULL;
}

/* On Linux the niceness is each thread's own. */
static void *work(void *context)
{
    struct snapshot_queue *queue = context;
    errno = 0;
    if (nice(NICENESS) == -1 && errno)
        log_debug("snapshots will compete with rendering: cannot lower their priority: %m");
    for (bool is_stopping = false; !is_stopping;) {
        pacer_wait(&queue->pacer); /* first, so that the requests which come meanwhile share one */
        pthread_mutex_lock(&queue->lock);
        struct snapshot *snapshot = find_next(queue);
        is_stopping = queue->is_stopping;
        if (snapshot)
            make(snapshot);
        else if (!is_stopping)
            pthread_cond_wait(&queue->has_work, &queue->lock);
        pthread_mutex_unlock(&queue->lock);
    }
    return NULL;
}

struct snapshot_queue *snapshot_queue_create(struct engine *engine, struct snapshot_limits limits,
                                             struct error *error)
{
    struct snapshot_queue *queue = NEW(struct snapshot_queue);
    *queue = (struct snapshot_queue){engine, limits, .lock = PTHREAD_MUTEX_INITIALIZER,
                                     .has_work = PTHREAD_COND_INITIALIZER};
    TAILQ_INIT(&queue->snapshots);
    for (; queue->thread_count < THREAD_COUNT; queue->thread_count++) {
        int result = pthread_create(&queue->threads[queue->thread_count], NULL, work, queue);
        if (result != 0) {
            error_set(error, ERROR_SYSTEM, "cannot start a thread: %s", strerror(result));
            snapshot_queue_destroy(queue);
            return NULL;
        }
    }
    return queue;
}

void snapshot_queue_destroy(struct snapshot_queue *queue)
{
    if (!queue)
        return;
    pthread_mutex_lock(&queue->lock);
    queue->is_stopping = true;
    queue->pacer.is_cancelled = true;
    pthread_cond_broadcast(&queue->has_work);
    pthread_mutex_unlock(&queue->lock);
    for (int i = 0; i < queue->thread_count; i++)
        pthread_join(queue->threads[i], NULL);
    free(queue);
}

struct snapshot_counters snapshot_queue_counters(struct snapshot_queue *queue)
{
    size_t largest;
    pthread_mutex_lock(&queue->lock);
    struct snapshot_counters counters = {count_bytes(queue, &largest), queue->made_count};
    pthread_mutex_unlock(&queue->lock);
    return counters;
}

/* Finds the snapshot that is queued with these options, or queues one. */
static struct snapshot *enqueue(struct snapshot_queue *queue, struct stream *stream,
                                const struct snapshot_options *options)
{
    struct snapshot *snapshot;
    TAILQ_FOREACH (snapshot, &queue->snapshots, link)
        if (snapshot->state == QUEUED && asks_the_same(snapshot, stream, options))
            return snapshot;
    snapshot = NEW(struct snapshot);
    *snapshot =
        (struct snapshot){.queue = queue, .stream = stream_ref(stream), .options = *options};
    TAILQ_INSERT_TAIL(&queue->snapshots, snapshot, link);
    pthread_cond_signal(&queue->has_work);
    return snapshot;
}

struct download *download_open(struct snapshot_queue *queue, struct stream *stream,
                               const struct snapshot_options *options, struct waker waker,
                               struct error *error)
{
    struct download *download = NULL;
    pthread_mutex_lock(&queue->lock);
    if (queue->download_count < queue->limits.downloads) {
        queue->download_count++;
        download = NEW(struct download);
        *download = (struct download){.queue = queue, .waker = waker};
        join(download, enqueue(queue, stream, options));
    } else {
        error_set(error, ERROR_BUSY,
                  "%d snapshots are being downloaded; try again shortly, or raise --max-snapshots",
                  queue->limits.downloads);
    }
    pthread_mutex_unlock(&queue->lock);
    return download;
}

const struct snapshot_result *download_poll(struct download *download, struct error *error)
{
    pthread_mutex_lock(&download->queue->lock);
    const struct snapshot *snapshot = download->snapshot;
    bool is_ready = snapshot && snapshot->state == READY;
    *error = download->error;
    pthread_mutex_unlock(&download->queue->lock);
    return is_ready ? &snapshot->result : NULL;
}

void download_close(struct download *download)
{
    struct snapshot_queue *queue = download->queue;
    pthread_mutex_lock(&queue->lock);
    struct snapshot *snapshot = download->snapshot;
    join(download, NULL);
    if (snapshot)
        free_if_unwanted(snapshot);
    queue->download_count--;
    pthread_mutex_unlock(&queue->lock);
    free(download);
}
