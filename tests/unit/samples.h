/* Images made from formulas, and read back. Failures end the test. */
#pragma once

#include "gpu/image.h"

/* A sample's stored value: 0..65535 for 16 bits. */
typedef double sample_formula(int x, int y, int channel);

/* Repeatable, and evenly spread from 0 to 1. */
sample_formula samples_noise;

/* Leaves in `*slot` an image of plain data. */
void samples_upload(struct gpu *gpu, struct image **slot, struct shape shape,
                    sample_formula *formula);

/* The same, with noise from 0 to what 1.0 is stored as. */
void samples_upload_noise(struct gpu *gpu, struct image **slot, struct shape shape);

/* Makes its texture the image's only home, as if a shader had drawn it. */
void samples_move_to_texture(struct image *image);

/* Waits for the image. The caller releases the bitmap. */
struct bitmap samples_download(struct gpu *gpu, struct image *image);

double samples_at(const struct bitmap *bitmap, int x, int y, int channel);

void assert_same_samples(const struct bitmap *found, const struct bitmap *expected);
