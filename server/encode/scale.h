#pragma once

#include "gpu/image.h"

/* Reserves `*slot`, and queues shrinking an rgba8 picture into it by averaging over areas. */
bool scale_picture(struct gpu *gpu, struct image **slot, struct image *picture, int width,
                   int height, struct error *error);

/* The same, but it keeps its proportions, between black borders. It may also grow. */
bool scale_picture_to_fit(struct gpu *gpu, struct image **slot, struct image *picture, int width,
                          int height, struct error *error);
