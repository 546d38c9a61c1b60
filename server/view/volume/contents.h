/* What the device holds of one volume: its voxels, the cells that let rays skip empty space, and
 * its range. For the render thread. */
#pragma once

#include "data/array.h"
#include "gpu/volume_texture.h"
#include "kernels/volume/levels.h"

/* All zeros is empty. */
struct volume_contents {
    struct volume_texture texture;
    struct block_grid cells;
    struct gpu_buffer memory; /* a struct volume_state */
    struct gpu_buffer report; /* a struct volume_report, good after gpu_wait() */
    uint64_t version;         /* of the array that it holds, or 0 */
    /* Private. */
    struct gpu_buffer intervals, staging;
    enum element element;
};

/* Queues loading a resident Z, Y, X array, and finding its automatic range. An array on the device
 * must last until the next gpu_wait(). */
bool volume_contents_load(struct volume_contents *contents, struct gpu *gpu,
                          const struct array *array, struct error *error);

void volume_contents_release(struct volume_contents *contents, struct gpu *gpu);
