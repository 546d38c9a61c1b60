/* `farglass render clip.y4m -o clip.mp4`. The samples go straight to the encoder, since a trip
 * through RGB would change them. */
#pragma once

#include "cli/output.h"

/* Whether the options ask for just that: Y4M to video, with no pass or size between them. */
bool render_y4m_applies(const struct options *options, const struct output *output);

/* Closes the output, and returns the exit status. */
int render_y4m(const struct options *options, struct output *output);
