/* Decides how many rays a picture of volumes gets, and traces them. A picture that would be slow
 * starts with few rays. While nothing changes, each later run traces more, for a bounded time, so
 * that other streams and the next camera move never wait long. For the render thread. */
#pragma once

#include "gpu/gpu.h"
#include "kernels/volume/march.h"
#include "view/world/layer.h"

struct traced_rays {
    struct gpu_buffer memory;
    struct ray_grid grid;
    int rows_done;
};

/* All zeros to begin with. */
struct refinement {
    struct traced_rays whole; /* the finest grid that is complete */
    struct traced_rays finer; /* the next one, which replaces it from the top down */
};

/* Queues tracing rays, and blending them into the canvas. `samples` is about how many a ray for
 * each pixel would take. */
bool refinement_draw(struct refinement *self, const struct march_args *march, double samples,
                     struct canvas *canvas, struct error *error);

/* Leaves it as it began. */
void refinement_release(struct refinement *self, struct gpu *gpu);
