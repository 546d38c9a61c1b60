/* `farglass render clip.y4m -o clip.mp4`. The samples go straight to the encoder, since a trip
 * through RGB would change them. */
#pragma once

#include "cli/output.h"

/* Whether the source is Y4M. So is standard input without --raw, if the output is a video. */
bool render_y4m_applies(const struct options *options, const struct output *output);

/* Closes the output, and returns the exit status. */
int render_y4m(const struct options *options, struct output *output);
