/* Writes frames to a recording: first the arrays that it does not have yet, and then the line that
 * names them. So a frame is there whole or not at all. For the recorder's thread. */
#pragma once

#include "data/frame.h"
#include "sinks/recorder/folder.h"

struct frame_writer {
    struct folder *folder;
    const char *run; /* or NULL */
    /* How many of the run's frames the folder accounts for, and how many of those it has. */
    int64_t shown, written;
    int64_t next_step;
    json_t *files; /* of the last frame's arrays, by their versions */
    /* Of the last frame: its step, and the version of each item, by its role and name. An item is
     * among `changed` if it is new in that frame, or in those that that one amends. */
    int64_t step;
    json_t *versions, *changed;
};

/* Goes on from the folder's last line. Close it whether or not this succeeds. */
bool frame_writer_open(struct frame_writer *writer, struct folder *folder, const char *run,
                       struct error *error);
void frame_writer_close(struct frame_writer *writer);

/* `number` counts the run's frames, from 1, so those that it passes over were skipped. `settings`
 * may be NULL. */
bool frame_writer_write(struct frame_writer *writer, const struct frame *frame, int64_t number,
                        const json_t *settings, struct error *error);

/* Counts the frames up to `number` as skipped, where no frame follows them. */
bool frame_writer_skip(struct frame_writer *writer, int64_t number, struct error *error);
