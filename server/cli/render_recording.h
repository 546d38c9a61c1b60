/* Which frames of a recording `farglass render` takes. */
#pragma once

#include "cli/output.h"

/* Returns how many frames to render, or 0 if the source is no recording that has any. A film runs
 * from the first frame to the last, and a single picture is the last. history.step and history.back
 * choose another start; they would hold that frame, so it replaces them in the options. */
int render_recording_choose_frames(struct options *options, const struct output *output);
