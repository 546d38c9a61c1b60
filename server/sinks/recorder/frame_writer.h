/* Writes frames to a recording: first the arrays that it does not have yet, and then the line that
 * names them. So a frame is there whole or not at all. For the recorder's thread. */
#pragma once

#include "data/frame.h"
#include "sinks/recorder/folder.h"

struct frame_writer {
    struct folder *folder;
    const char *run;  /* or NULL */
    double last_time; /* of the last frame that an earlier server wrote of this run, or 0 */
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

/* `skipped` counts the frames that were lost just before it. `settings` may be NULL. */
bool frame_writer_write(struct frame_writer *writer, const struct frame *frame,
                        const json_t *settings, int64_t skipped, struct error *error);
