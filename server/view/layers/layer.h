/* Draws one piece of geometry, as points or as a surface. Its vertices are put on the device when
 * they are first drawn that way, and stay there until the geometry is another. For the render
 * thread. */
#pragma once

#include "view/layers/cloud.h"
#include "view/layers/surface.h"

struct geometry;

/* All zeros is a layer that can draw points. */
struct layer {
    struct vertices points; /* in `packed`, or in the geometry's own memory */
    struct gpu_buffer packed;
    struct cloud cloud;
    struct surface *surface; /* from surface_offer(), for geometry with triangles */
    uint64_t points_version, surface_version;
};

/* `pass` declared its parameters with drawing_declare() and has no others. Triangles need normals
 * on the host, as floats with no gaps. The geometry must last until the next gpu_wait(). */
bool layer_draw(struct layer *layer, const struct pass *pass, const struct pass_run *run,
                const struct geometry *geometry, struct error *error);

void layer_release(struct layer *layer, struct gpu *gpu);
