/* Draws vertices as points, with kernels alone. For the render thread. */
#pragma once

#include "view/layers/drawing.h"

/* All zeros is a cloud that has drawn nothing. */
struct cloud {
    struct gpu_buffer bounds, palette, centres, discs;
    unsigned palette_held[PALETTE_SIZE];
    uint64_t measured_version;
};

/* The bounds that it frames its vertices by, in the back end's memory. NULL on failure. */
struct bounds *cloud_bounds(struct cloud *cloud, struct gpu *gpu, struct error *error);

/* Queues filling the wanted outputs. Vertices with the `version` of the last call are not measured
 * again, unless it is 0. */
bool cloud_draw(struct cloud *cloud, const struct pass_run *run, const struct drawing *drawing,
                struct vertices vertices, enum paint paint, uint64_t version, struct error *error);

void cloud_release(struct cloud *cloud, struct gpu *gpu);
