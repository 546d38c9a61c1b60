#include "passes/slicer/task.h"

#include <pthread.h>

#include "base/memory.h"
#include "base/workers.h"

enum { SLAB_BYTES = 64 << 20 };

struct slice_task {
    struct host_slice slice; /* the worker's until it is done, but for what was asked for */
    bool has_succeeded;
    struct error error;
    struct waker waker;

    pthread_mutex_t lock; /* guards these two. Whichever is set second frees the task */
    bool is_done, is_dropped;
};

static void destroy(struct slice_task *task)
{
    host_slice_release(&task->slice);
    pthread_mutex_destroy(&task->lock);
    free(task);
}

static void work(void *context)
{
    struct slice_task *task = context;
    task->has_succeeded = !task->slice.is_cancelled && host_slice_make(&task->slice, &task->error);
    pthread_mutex_lock(&task->lock);
    task->is_done = true;
    bool is_dropped = task->is_dropped;
    if (!is_dropped && task->waker.wake)
        waker_wake(task->waker);
    pthread_mutex_unlock(&task->lock);
    if (is_dropped)
        destroy(task);
}

bool slice_task_is_done(struct slice_task *task)
{
    pthread_mutex_lock(&task->lock);
    bool is_done = task->is_done;
    pthread_mutex_unlock(&task->lock);
    return is_done;
}

void slice_task_drop(struct slice_task **slot)
{
    struct slice_task *task = *slot;
    *slot = NULL;
    if (!task)
        return;
    task->slice.is_cancelled = true;
    pthread_mutex_lock(&task->lock);
    task->is_dropped = true;
    bool is_done = task->is_done;
    pthread_mutex_unlock(&task->lock);
    if (is_done)
        destroy(task);
}

void slice_task_start(struct slice_task **slot, const struct array *array,
                      const struct slicing *slicing, const struct waker *waker)
{
    struct slice_task *old = *slot;
    bool is_same_array = old && old->slice.array.version == array->version;
    if (is_same_array && slicings_match(&old->slice.slicing, slicing))
        return;
    struct slice_task *task = NEW(struct slice_task);
    pthread_mutex_init(&task->lock, NULL);
    task->slice.array = array_ref(array);
    task->slice.slicing = *slicing;
    task->slice.slab_bytes = SLAB_BYTES;
    if (is_same_array && slice_task_is_done(old)) {
        task->slice.cache = array_ref(&old->slice.cache);
        task->slice.cache_box = old->slice.cache_box;
    }
    slice_task_drop(slot);
    *slot = task;
    if (!waker || host_slice_is_quick(&task->slice)) {
        work(task);
        return;
    }
    task->waker = *waker;
    workers_post(work, task);
}

const struct host_slice *slice_task_result(const struct slice_task *task, struct error *error)
{
    if (task->has_succeeded)
        return &task->slice;
    *error = task->error;
    return NULL;
}
