/* The slicer makes the image that passes and the display work on. It names the axes of its source's
 * array, and along each it picks one index, tiles them all, or projects. */
#pragma once

#include "data/pass.h"

pass_opener slicer_open;
