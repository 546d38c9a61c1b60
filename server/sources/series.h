/* A folder, or a numbered name, as frames in time. It follows the files that a running job adds,
 * and opens one only when it is wanted. It is shared by reference counting, and any thread may
 * call, but those calls that read files are not for the render thread. */
#pragma once

#include "sources/decoder.h"

struct series;

bool series_is_path(const char *path);

/* Whether `file`, which need not exist, would be a frame of the series at `path`, if that is one.
 */
bool series_includes(const char *path, const char *file);

/* Lists the files. There may be none yet. */
struct series *series_open(const char *path, struct error *error);
struct series *series_ref(struct series *series);

/* Accepts NULL. */
void series_unref(struct series *series);

struct series_state {
    int64_t count;
    int64_t unfit;         /* other files in its folder */
    int64_t left_out;      /* images in its folder that are of another format */
    const char *extension; /* of its format, as file_list_format() gives it; or NULL */
    uint64_t revision;     /* moves when an index may mean other data than before */
};

/* Reads no file. */
struct series_state series_state(struct series *series);

/* Looks for new files, and at the one that was opened last. One thread calls it at a time. Returns
 * whether the state has changed. */
bool series_poll(struct series *series);

/* Opens one frame, as decode_any() does. Errors name its file. */
bool series_decode(struct series *series, int64_t index, const char *name, struct decoded *out,
                   struct error *error);

/* Makes an unread array of `count` frames like `first`, along a leading T. It reads no file. */
bool series_stack(struct series *series, const char *name, const struct array *first, int64_t count,
                  struct array *stack, struct error *error);
