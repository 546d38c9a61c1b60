/* Measures geometry on the device: see kernels/world/vertex_bounds.h. For the render thread. */
#pragma once

#include "gpu/gpu.h"
#include "kernels/world/vertex_bounds.h"
#include "view/world/layer.h"

/* All zeros has measured nothing. */
struct geometry_bounds {
    struct gpu_buffer state, on_host;
};

/* Queues measuring a mesh, and `value_count` values if there are any. */
bool geometry_bounds_measure(struct geometry_bounds *bounds, struct gpu *gpu,
                             const struct mesh *mesh, struct vertex_array values, int value_count,
                             struct error *error);

/* What was found: for kernels, and after gpu_wait() for the host. */
const struct bounds *geometry_bounds_on_device(const struct geometry_bounds *bounds);
const struct bounds *geometry_bounds_on_host(const struct geometry_bounds *bounds);

/* The box and the sphere around the core of the mesh that was measured. It waits for the GPU. */
bool geometry_bounds_find_sphere(struct geometry_bounds *bounds, struct gpu *gpu,
                                 const struct mesh *mesh, struct layer_bounds *sphere,
                                 struct error *error);

void geometry_bounds_release(struct geometry_bounds *bounds, struct gpu *gpu);
