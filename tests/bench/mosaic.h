#pragma once

#include "base/bitmap.h"

/* An rgba8 picture tiled row by row with 8-bit colour pictures, each turned to landscape. Ends the
 * program if one cannot be read. */
struct bitmap mosaic_create(char *const *paths, int count, int width, int height);
