/* Makes a frame of one line of a recording's frames.jsonl, by reading the files that it names. */
#pragma once

#include "data/frame.h"

/* All zeros is none. */
struct recorded_frame {
    struct frame *frame;
    json_t *line; /* is only read */
};

/* Takes `line` over. An item that is the same as in `previous` is shared, and not read again. */
bool recorded_frame_load(struct recorded_frame *loaded, const char *folder, json_t *line,
                         const struct recorded_frame *previous, struct error *error);

struct recorded_frame recorded_frame_ref(const struct recorded_frame *recorded);
void recorded_frame_release(struct recorded_frame *recorded);
