/* Describes arrays, and turns them into images. Flips, turns, planes and channel orders are all a
 * matter of strides, so one kernel serves every format. */
#pragma once

#include "gpu/image.h"
#include "kernels/array.h"

/* One image with interleaved channels and no padding. */
struct array array_packed(const void *data, enum element element, int width, int height,
                          int channels);

void array_set_channel_stride(struct array *array, long long stride);

/* Makes grey and alpha into four channels. */
void array_spread_grey(struct array *array);

/* Stands it upright, given an EXIF or TIFF orientation. */
void array_orient(struct array *array, int orientation);

/* The shape of the image that holds it: for a batch, a grid that is about as wide as it is high,
 * counted in images. Refuses one that is past the limits. */
bool array_shape(const struct array *array, struct shape *shape, struct error *error);

/* `array` lies in `bytes`. The bitmap shares them if their layout allows it. */
bool array_to_bitmap(const struct array *array, struct blob *bytes, struct bitmap *bitmap,
                     struct error *error);

/* Reserves `*slot`, and queues filling it from memory that kernels can read. */
bool array_to_image(struct gpu *gpu, const struct array *array, struct image **slot,
                    struct error *error);

/* For samples that come with no other word on them: 8 bits are ready to be shown. */
struct meaning meaning_of_samples(enum sample_type type);

/* For integers whose white is `most`. */
struct meaning meaning_of_levels(enum sample_type type, unsigned most);
