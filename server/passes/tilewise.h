/* Runs work that reads a pixel's neighbours on each tile of a grid apart, so that no picture of a
 * batch bleeds into the next. */
#pragma once

#include "gpu/image.h"

/* Each tile takes a few launches. */
enum { TILEWISE_MAX_TILES = 100000 };

struct tilewise {
    /* Fills `*output` from `input`, at its size, and sets its meaning. */
    bool (*run)(void *context, struct image *input, struct image **output, struct error *error);
    void *context;
    struct image *tile, *result; /* NULL at first */
};

/* Does what run() does. An image that is no grid is handed to it whole. */
bool tilewise_run(struct tilewise *work, struct gpu *gpu, struct image *input,
                  struct image **output, struct error *error);

void tilewise_release(struct tilewise *work);
