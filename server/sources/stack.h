/* An unread array whose leading axes number frames that are opened one at a time: a TIFF's pages,
 * or the files of a series. */
#pragma once

#include "data/array.h"

/* Opens the frame with this index, which counts along the last leading axis first. The frame may be
 * unread itself. Several threads may call at once. */
typedef bool frame_opener(void *context, int64_t index, struct array *frame, struct error *error);

struct stack_frames {
    const char *noun; /* for errors: "page" or "frame" */
    frame_opener *open;
    void (*release)(void *context);
    void *context;
};

/* Makes `stack` of frames like `first`, under leading axes with these letters and sizes. It takes
 * over the context, whether or not it succeeds.
 *
 * A frame that turns out to be unlike the first can be seen by itself, but not with others. */
bool stack_create(struct array *stack, const struct array *first, const char *letters,
                  const int64_t *sizes, struct stack_frames frames, struct error *error);

/* Makes an unread array resident, and leaves the rest of it as it is. */
bool array_make_resident(struct array *array, struct error *error);
