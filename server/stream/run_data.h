/* A run's curves and its recording, for the server's side of a program. Any thread may call these,
 * between run_begin() and run_end(). */
#pragma once

#include "stream/stream.h"

/* Call it after adding a batch of samples to stream_curves(). */
void run_note_samples(struct stream *stream);

/* The step after the last one of the recording that this run continues, or 0. */
int64_t run_first_step(struct stream *stream);

/* For frames that the program showed and could not send. Without a recording it does nothing. */
void run_note_skipped(struct stream *stream, int64_t count);

/* Whether all frames and samples so far have been written or skipped, and the program has been told
 * of any that were skipped. If not, the listener's values_changed() is called when they have. True
 * if there is no recording. */
bool run_is_recorded(struct stream *stream);
