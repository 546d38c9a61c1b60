/* An array where kernels can read it. For the render thread. */
#pragma once

#include "data/array.h"
#include "gpu/gpu.h"
#include "kernels/vertex_array.h"

/* All zeros is an empty one. */
struct device_array {
    struct gpu_buffer copy; /* of an array on the host, if kernels run on a GPU */
    struct vertex_array copied;
    uint64_t version;
};

/* Gives a view of a resident array of one or two axes, or one with no data if `array` is NULL or
 * has no memory. The view is of the array's own memory where that can be, and else of a copy that
 * is made once for each version. It is good while the array is, and until the next call. */
bool device_array_view(struct device_array *cache, struct gpu *gpu, const struct array *array,
                       struct vertex_array *view, struct error *error);

void device_array_release(struct device_array *cache, struct gpu *gpu);
