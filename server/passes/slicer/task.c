#include "passes/slicer/task.h"

#include "base/memory.h"
#include "data/job.h"

enum { SLAB_BYTES = 64 << 20 };

struct slice_task {
    struct job job;
    struct host_slice slice; /* the worker's until it is done, but for what was asked for */
    bool has_succeeded;
    struct error error;
};

static void destroy(struct job *job)
{
    host_slice_release(&((struct slice_task *)job)->slice);
    free(job);
}

static void make_slice(struct job *job)
{
    struct slice_task *task = (struct slice_task *)job;
    task->has_succeeded = !task->slice.is_cancelled && host_slice_make(&task->slice, &task->error);
}

bool slice_task_is_done(struct slice_task *task)
{
    return job_is_done(&task->job);
}

void slice_task_drop(struct slice_task **slot)
{
    if (*slot)
        (*slot)->slice.is_cancelled = true;
    job_drop((struct job *)*slot);
    *slot = NULL;
}

void slice_task_start(struct slice_task **slot, const struct array *array,
                      const struct slicing *slicing, const struct waker *waker)
{
    struct slice_task *old = *slot;
    bool is_same_array = old && old->slice.array.version == array->version;
    if (is_same_array && slicings_match(&old->slice.slicing, slicing))
        return;
    struct slice_task *task = NEW(struct slice_task);
    task->slice.array = array_ref(array);
    task->slice.slicing = *slicing;
    task->slice.slab_bytes = SLAB_BYTES;
    if (is_same_array && slice_task_is_done(old)) {
        task->slice.cache = array_ref(&old->slice.cache);
        task->slice.cache_box = old->slice.cache_box;
    }
    slice_task_drop(slot);
    *slot = task;
    static const struct job_ops ops = {make_slice, destroy};
    job_start(&task->job, &ops, host_slice_is_quick(&task->slice) ? NULL : waker);
}

const struct host_slice *slice_task_result(const struct slice_task *task, struct error *error)
{
    if (task->has_succeeded)
        return &task->slice;
    *error = task->error;
    return NULL;
}
