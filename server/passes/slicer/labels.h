/* Slices a frame's labels as its picture is sliced, so that the two match pixel for pixel. */
#pragma once

#include "passes/slicer/plane.h"
#include "passes/slicer/task.h"

/* All zeros has no labels. */
struct label_slicer {
    bool has_labels;
    struct array array; /* with the picture's axes. It holds no references: the frame does */
    struct slicing slicing;
    uint64_t picture_version;
    struct slice_task *task; /* for labels on the host */
    struct device_scratch scratch;
};

/* Plans the slice, and starts on one of the host as slice_task_start() does. `labels` may be NULL.
 * Fails, and then has no labels, if they do not fit the picture. */
bool label_slicer_plan(struct label_slicer *self, const struct array *labels,
                       const struct array *picture, const struct slicing *slicing,
                       const struct waker *waker, struct error *error);

bool label_slicer_is_ready(const struct label_slicer *self);

/* Queues filling `*slot`, or frees it if there are no labels. */
bool label_slicer_run(struct label_slicer *self, struct gpu *gpu, struct image **slot,
                      struct error *error);

void label_slicer_release(struct label_slicer *self, struct gpu *gpu);
