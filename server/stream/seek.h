/* Finds the stored frame that a viewer asks for, in any list of them. */
#pragma once

#include <jansson.h>

#include "data/pass.h"

/* All zeros asks for nothing. */
struct seek {
    enum { SEEK_NONE, SEEK_BACK, SEEK_STEP } kind;
    int64_t target; /* frames back from the present, or a step */
    int by;         /* and from there, this many frames on */
};

/* Stored frames, the oldest first. */
struct stored_list {
    struct frame_stamp (*stamp)(void *frames, int64_t index);
    void *frames;
    int64_t count;
    int64_t present; /* the index of the live frame, or where it would be if it is not stored */
    int64_t held;    /* the index of the frame on show, or -1 for the live one */
    int64_t first_of_run;
};

/* What `held` should be from now on. Of two frames with one step, it takes the later. */
int64_t seek_find(struct seek seek, const struct stored_list *list);

/* Sets "steps" and "times" to those of a few evenly spaced frames, with the first and the last. */
void stored_list_report(const struct stored_list *list, json_t *report);

/* As the protocol has it: whole milliseconds since 1970. */
json_t *stamp_write_time(struct frame_stamp stamp);
