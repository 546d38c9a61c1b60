/* Opens one array of a file or of a series, on a worker if the render thread wants it. */
#pragma once

#include "data/frame.h"
#include "data/pass.h"
#include "sources/series.h"

/* One of `input` and `series` is set. */
struct file_load_request {
    struct input *input;
    struct series *series;
    int64_t index; /* of the series' frame */
    const char *path;
    const char *name; /* of the array, or NULL for the main one */
};

struct file_load_result {
    struct decoded decoded;
    struct frame *frame; /* from frame_from_decoded() */
};

struct file_load;

/* Takes what it needs of `request`. Without a waker it works at once, on the caller's thread. */
struct file_load *file_load_start(const struct file_load_request *request,
                                  const struct waker *waker);

bool file_load_is_done(struct file_load *load);

/* Once it is done. NULL if it failed. */
const struct file_load_result *file_load_result(const struct file_load *load, struct error *error);

/* Accepts NULL, and a load that is not done, whose waker is then never called. */
void file_load_drop(struct file_load *load);
