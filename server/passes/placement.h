#pragma once

#include "gpu/image.h"

/* A user's pass that keeps its input's size is taken to leave each pixel in its place. The output
 * then has the input's spacing, tiles and indices. `input` may be NULL. */
static inline void image_keep_placement(struct image *output, const struct image *input)
{
    if (!input || input->shape.width != output->shape.width ||
        input->shape.height != output->shape.height)
        return;
    output->meaning.spacing[0] = input->meaning.spacing[0];
    output->meaning.spacing[1] = input->meaning.spacing[1];
    output->meaning.tiles = input->meaning.tiles;
    output->meaning.slice = input->meaning.slice;
}
