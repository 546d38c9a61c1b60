/* Makes layers of an array with a depth, for view.plane=volume: one volume, or one for each channel
 * that is on show. Other axes keep the index that the slicing has for them. */
#pragma once

#include "data/frame.h"
#include "data/pass.h"
#include "passes/slicer/slicing.h"

/* Whether an array, which has a layout, has three spatial axes. */
bool array_has_depth(const struct array *array);

/* Adds its volumes to a frame, under names that start with `name`. The slicing is along Z. It reads
 * an unread array, and so may block. */
bool volumes_add(struct frame *frame, const char *name, const struct array *array,
                 const struct slicing *slicing, const char *missing, struct error *error);

/* A frame whose picture has become volumes. Those of an unread array are read by a worker. */
struct volume_task;

/* Leaves in `*task` one that makes that frame: the one that is there, or a new one. `array` is the
 * picture, with the layout in use. Without a waker it is done on return. */
void volume_task_start(struct volume_task **task, const struct frame *frame,
                       const struct array *array, const struct slicing *slicing,
                       const char *missing, const struct waker *waker);

bool volume_task_is_done(struct volume_task *task);

/* Once it is done. The frame is borrowed. */
struct frame *volume_task_result(struct volume_task *task, struct error *error);

/* Leaves NULL in `*task`, and accepts it there. */
void volume_task_drop(struct volume_task **task);
