/* The slicer makes the image that passes and the display work on. It names the axes of its source's
 * array, and along each it picks one index, tiles them all, or projects. */
#pragma once

#include "data/pass.h"

/* Its outputs. The second has no name: it is the frame's labels, sliced alike, or else NULL. */
enum { SLICER_PICTURE, SLICER_LABELS };

pass_opener slicer_open;
