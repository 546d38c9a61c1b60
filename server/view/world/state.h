/* For the world's own files. */
#pragma once

#include "kernels/world/backdrop.h"
#include "view/world/device_array.h"
#include "view/world/framing.h"
#include "view/world/visibility.h"
#include "view/world/world.h"

enum { WORLD_BACKGROUND = CAMERA_PARAM_COUNT, WORLD_PARAM_COUNT };

struct world {
    struct pass *pass;
    struct gpu *gpu;
    int first_param;
    size_t first_notice; /* those before it are the pass's own */
    const char *own_layer;

    struct layer_list layers;
    struct camera_framing framing;
    struct visibility visibility;
    struct device_array picture_depths;
    struct gpu_buffer depths, pick;

    /* Of the last run. */
    bool has_run;                /* and it succeeded */
    bool has_keys;               /* which trimming frees */
    struct camera camera;        /* at the size of the output */
    struct camera chosen_camera; /* before it was resized to that */
    struct image *picture;       /* a program's own, which the pass before holds; or NULL */
    uint64_t data_version;       /* of all the frame's items */
    uint64_t layers_version;
    bool has_moved, has_unfit_depth, is_out_of_view, was_steered_away;
    uint64_t shared_input, shared_output; /* the versions of a picture that was only passed on */
    json_t *description;                  /* of the layers */
};

/* Drawing: draw.c */

/* The depth of the frame's picture, if it has one that fits. It sets no colours. */
bool world_view_depth(struct world *world, const struct frame *frame, struct shape picture,
                      struct backdrop *backdrop, struct error *error);

/* Queues drawing the prepared layers that are opaque, with the canvas's camera. */
bool world_draw_keys(struct world *world, struct canvas *canvas, struct error *error);

/* Queues drawing the prepared layers with world->camera, and filling the wanted outputs. */
bool world_draw(struct world *world, const struct pass_run *run, enum world_change change,
                struct error *error);
