/* Makes pictures and readings from the keys that the layers were drawn into. */
#pragma once

#include "kernels/raster.h"
#include "kernels/world/backdrop.h"
#include "kernels/world/surface.h"

struct world_shade_args {
    struct drawn_world world;
    struct backdrop backdrop;
    struct plane colour;
    float *depth; /* in the data's units, and infinity for nothing; or NULL */
};

/* Over the picture. */
extern const struct kernel world_shade_kernel;

/* The same, more quickly, where there are points but no faces, no picture and no `depth`. */
extern const struct kernel world_shade_points_kernel;

/* The same for no keys and no picture, as under a lone volume. */
extern const struct kernel world_clear_kernel;

/* What is at each pixel's centre. A plane with no channels, or a raster with no data, is left out.
 */
struct world_measure_args {
    struct drawn_world world;
    const float *depths; /* from world_shade, and perhaps lowered by a volume since */
    struct plane depth, mask, normal, barycentric;
    struct raster index, face; /* of 32-bit integers */
};

/* Over the picture. */
extern const struct kernel world_measure_kernel;

struct world_pick {
    int layer; /* among those that were drawn, or -1 */
    int index, face;
    double depth; /* in the data's units, or infinity */
    double position[3];
    double values[3];
};

struct world_pick_args {
    struct drawn_world world;
    struct backdrop backdrop;
    int x, y;
    struct world_pick *pick;
};

/* Over 1 by 1. */
extern const struct kernel world_pick_kernel;
