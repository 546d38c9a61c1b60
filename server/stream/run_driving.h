/* A run whose program is driven by its viewers: it renders for their camera, or captures their
 * input. Any thread may call these. */
#pragma once

#include "proto/publish_input.h"
#include "stream/stream.h"

/* The camera that the parameters and the viewer's size now give. `look_at` is left 0.
 * If a driven program's camera has been moved, the stream returns from any stored frame. */
struct wire_view run_view(struct stream *stream);

/* Call it once the source has a picture, with what it was drawn for. */
void run_note_picture(struct stream *stream, const struct wire_drawn_for *drawn_for);

/* Hands an event to the program, and sets its number. `x` and `y` are shares of the data's width
 * and height. Fails unless the program captures input. */
bool run_capture(struct stream *stream, struct wire_event *event, struct error *error);

/* The rest is for the stream's own files, with its lock held. */

/* A picture that was drawn for another camera is not worth drawing again, and would use up the
 * frame that its successor needs. So the stream waits for the program, for a few seconds. */
struct expected_picture {
    bool is_driven; /* the last picture had a camera */
    bool has_moved; /* by an update, since the last run_view() */
    bool has_come;  /* a picture, since the last frame. It is shown even during a pause */
    struct wire_view view;
    int64_t until; /* by clock_now(); 0 while nothing is awaited */
};

/* Starts the wait if an update that has been applied moved the camera. Returns whether it needs no
 * frame but the program's next picture. */
bool run_expect_picture(struct stream *stream, json_t *values);

/* Ends a wait that has run out, and returns when the present one will, or NEVER. It never blocks.
 */
int64_t run_picture_deadline(struct stream *stream);
