/* Tells the display and the page what a sliced image holds. */
#pragma once

#include <jansson.h>

#include "data/pass.h"
#include "passes/slicer/colours.h"

/* Sets the meaning and the palette of the image that was made from `array`. */
void describe_image(struct image *image, const struct array *array, const struct slicing *slicing,
                    enum colour_guess guess);

/* The same for a camera's packed frame. */
void describe_camera_image(struct image *image, const struct array *array);

/* For an image of one frame of a series, which was sliced under its own shape: adds the series'
 * axes before its own. */
void describe_place_in_series(struct image *image, const struct slicing *series);

/* The "array" of a `stats` message. */
json_t *describe_array(const struct array *array, const struct slicing *slicing, const char *file);

/* Adds a notice if the layout in use is a doubtful guess, or is not the one that was set. */
void describe_layout(struct pass *pass, const struct array *array, const struct choices *choices);
