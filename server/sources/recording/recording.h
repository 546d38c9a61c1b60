/* A recording that is open for reading, and may still be growing. It keeps an index of the frames,
 * and all samples of the curves. It is shared by reference counting, and any thread may call, but
 * the calls that read files are not for the render thread. */
#pragma once

#include "data/curves.h"
#include "data/pass.h"

/* Offline, a recording's source has this parameter: the index of the frame that it starts at. */
#define RECORDING_FIRST_FRAME "recording.first_frame"

struct recording;

enum recording_parts { FRAMES_ALONE, FRAMES_AND_CURVES };

/* Reads all that is there. */
struct recording *recording_open(const char *folder, enum recording_parts parts,
                                 struct error *error);
struct recording *recording_ref(struct recording *recording);

/* Accepts NULL. */
void recording_unref(struct recording *recording);

enum recording_news {
    RECORDING_SAME,
    RECORDING_GREW,
    RECORDING_REPLACED, /* the folder was removed, or made anew */
};

/* Reads what has been added. One thread calls it at a time. */
enum recording_news recording_poll(struct recording *recording);

const char *recording_folder(const struct recording *recording);
struct curves *recording_curves(const struct recording *recording);

struct recording_state {
    int64_t frame_count;
    int64_t skipped_frames; /* by its recorders */
    int64_t damaged_lines;  /* which are left out */
};

/* These two read no file. */
struct recording_state recording_state(struct recording *recording);
struct frame_stamp recording_stamp(struct recording *recording, int64_t index);

/* That frame's line, which the caller owns. */
json_t *recording_read_line(struct recording *recording, int64_t index, struct error *error);
