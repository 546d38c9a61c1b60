/* One volume layer, as the files of this folder share it. For the render thread. */
#pragma once

#include "view/volume/contents.h"
#include "view/volume/grid.h"
#include "view/volume/refinement.h"
#include "view/volume/transfer.h"
#include "view/world/layer.h"

enum volume_param {
    VOLUME_MODE,
    VOLUME_RANGE,
    VOLUME_COLORMAP,
    VOLUME_COLOR,
    VOLUME_OPACITY,
    VOLUME_DENSITY,
    VOLUME_LEVEL,
    VOLUME_CLIP_X,
    VOLUME_CLIP_Y,
    VOLUME_CLIP_Z,
    VOLUME_POSITION,
    VOLUME_VOXEL_SIZE,
    VOLUME_PARAM_COUNT,
};

struct volume {
    struct layer layer;
    struct volume_contents contents;
    struct voxel_grid grid;
    struct gpu_buffer transfer;
    vec4 uploaded_transfer[TRANSFER_SIZE + 1];
    struct volume_levels_args last_levels;
    /* The first volume that is drawn holds these for all. */
    struct refinement refinement;
    struct gpu_buffer peak;
};

/* The layer kind's draw() and probe(). */
bool volumes_draw(struct layer *const *layers, int count, struct canvas *canvas,
                  struct error *error);
bool volumes_probe(struct layer *const *layers, int count, const struct canvas *canvas, int x,
                   int y, struct layer_hit *hit, struct error *error);
