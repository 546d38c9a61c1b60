/* Makes pictures and readings from the keys that the layers were drawn into. */
#pragma once

#include "kernels/raster.h"
#include "kernels/world/backdrop.h"
#include "kernels/world/surface.h"

struct shade_args {
    struct drawn_world world;
    struct backdrop backdrop;
    struct plane colour;
    float *depth; /* in the data's units, and infinity for nothing; or NULL */
};

/* Over the picture. */
extern const struct kernel world_shade_kernel;

/* What is at each pixel's centre. A plane with no channels, or a raster with no data, is left out.
 */
struct measure_args {
    struct drawn_world world;
    const float *depths; /* from world_shade, and perhaps lowered by a volume since */
    struct plane depth, mask, normal, barycentric;
    struct raster index, face; /* of 32-bit integers */
};

/* Over the picture. */
extern const struct kernel world_measure_kernel;

struct pick {
    int layer; /* among those that were drawn, or -1 */
    int index, face;
    double depth; /* in the data's units, or infinity */
    double position[3];
    double values[3];
};

struct pick_args {
    struct drawn_world world;
    struct backdrop backdrop;
    int x, y;
    struct pick *pick;
};

/* Over 1 by 1. */
extern const struct kernel world_pick_kernel;
