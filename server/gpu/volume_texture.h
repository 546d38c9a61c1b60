/* The 3-D texture that kernels fill with a volume, and sample. On the CPU back end it is plain
 * memory. For the render thread. */
#pragma once

#include "gpu/gpu.h"
#include "kernels/volume/voxels.h"

enum { VOLUME_MAX_SIDE = 16384 }; /* CUDA's limit */

/* All zeros is an empty one. */
struct volume_texture {
    struct voxels voxels;
    /* Private. */
    size_t bytes;
    struct blob *memory;
};

/* Does nothing if it has that size, x first, and that type. Otherwise its voxels are undefined. */
bool volume_texture_reserve(struct gpu *gpu, struct volume_texture *texture, const int size[3],
                            enum sample_type type, struct error *error);

/* Safe while queued work still uses it. */
void volume_texture_free(struct gpu *gpu, struct volume_texture *texture);
