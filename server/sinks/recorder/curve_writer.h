/* Writes a run's samples to a recording, each once. It first reads what the folder has, since a
 * program sends all its samples again to a new server. For the recorder's thread. */
#pragma once

#include <jansson.h>

#include "data/curves/view.h"
#include "sinks/recorder/folder.h"

struct curve_writer {
    struct folder *folder;
    const char *run; /* or NULL */
    int64_t next_step;
    uint64_t bytes_read;
    json_t *counts;         /* of this run's samples that the folder has, by name */
    struct curves *earlier; /* the samples of other runs */
};

/* Close it whether or not this succeeds. */
bool curve_writer_open(struct curve_writer *writer, struct folder *folder, const char *run,
                       struct error *error);
void curve_writer_close(struct curve_writer *writer);

/* These two do a few milliseconds' work, so that frames need not wait, and set `*is_done` if no
 * more is left. The second may be called once the first is done. What it fails to write, it tries
 * again the next time. */
bool curve_writer_read_earlier(struct curve_writer *writer, bool *is_done, struct error *error);
bool curve_writer_write(struct curve_writer *writer, const struct curves_view *view, bool *is_done,
                        struct error *error);
