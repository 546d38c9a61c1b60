/* A run's curves and its recording, for the server's side of a program. Any thread may call these,
 * between run_begin() and run_end(). */
#pragma once

#include "data/frame.h"
#include "stream/stream.h"

/* Call it after adding a batch of samples to stream_curves(). */
void run_note_samples(struct stream *stream);

/* Call it for each frame that the source has been given, so that history and the recorder get it
 * whether or not anyone watches. `number` is as for recorder_reserve(). Offer the frame again once
 * it is flushed. */
void run_offer_frame(struct stream *stream, struct frame *frame, int64_t number);

struct run_recording {
    bool is_on;
    int64_t first_step; /* the one after the last of the recording that this run continues, or 0 */
    int64_t written;    /* frames */
};

struct run_recording run_recording(struct stream *stream);

/* Whether all frames and samples so far have been written or skipped, and the program has been told
 * of any that were skipped. If not, the listener's values_changed() is called when they have. True
 * if there is no recording. */
bool run_finish_recording(struct stream *stream);
