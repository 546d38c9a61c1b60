/* Reads the true values under the cursor. */
#pragma once

#include "stream/stream.h"

/* Answers with a `probe` message, without "id". `x` and `y` are a pixel of the data on show. */
void probe_take(struct stream *stream, int x, int y, struct reply reply);
