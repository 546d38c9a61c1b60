/* One slice of a host or unread array, which is made on a worker unless it is quick. For the render
 * thread. */
#pragma once

#include "data/pass.h"
#include "passes/slicer/host.h"

struct slice_task;

/* Leaves in `*slot` a task for this slicing: the one that is there if it is the same, or else a new
 * one. With no `waker`, the work is always done at once. */
void slice_task_start(struct slice_task **slot, const struct array *array,
                      const struct slicing *slicing, const struct waker *waker);

bool slice_task_is_done(struct slice_task *task);

/* Of a task that is done. NULL if it failed. */
const struct host_slice *slice_task_result(const struct slice_task *task, struct error *error);

/* Leaves NULL in `*slot`, and accepts it there. It waits for no worker, and the waker is not called
 * afterwards. */
void slice_task_drop(struct slice_task **slot);
