/* Shows a 1-D array as a curve. The page charts its samples, which the stream has among its curves.
 * The pass's image is a plain drawing of them, for snapshots, videos and the gallery. */
#pragma once

#include "data/pass.h"

pass_opener curve_open;

/* Whether the frame's picture has one axis. Accepts NULL. */
bool curve_suits(const struct frame *frame);
