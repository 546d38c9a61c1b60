/* Finds what is nearest in each pixel, among all the layers of geometry: see kernels/world/keys.h.
 * For the render thread. */
#pragma once

#include "gpu/gpu.h"
#include "kernels/world/surface.h"
#include "view/world/layer.h"

/* One layer of the picture. Its drawing belongs to the layer, which may refresh the arrays in it.
 */
struct visible_layer {
    const struct layer *layer;
    const struct drawn_layer *drawn;
    const char *property; /* the name of what colours it */
};

/* All zeros is one that has drawn nothing. */
struct visibility {
    struct projection projection;
    struct keys keys;
    struct visible_layer layers[WORLD_MAX_LAYERS];
    int layer_count;
    /* Private. */
    uint64_t next_number;
    struct gpu_buffer point_keys, face_keys, centres, queues, table;
    struct drawn_layer *table_on_host; /* what `table` holds */
    int table_count;
};

/* Starts a picture with nothing in it. */
void visibility_begin(struct visibility *visibility, const struct camera *camera);

/* Each queues drawing a layer, and sets drawn->first_number. Sizes are in pixels. `is_over_budget`
 * is pinned memory, which is set if the faces cover the picture so often that some are left out. */
bool visibility_draw_points(struct canvas *canvas, struct visible_layer layer,
                            struct drawn_layer *drawn, int size, struct error *error);
bool visibility_draw_faces(struct canvas *canvas, struct visible_layer layer,
                           struct drawn_layer *drawn, float line_width, int *is_over_budget,
                           struct error *error);

/* Describes all that was drawn, for the kernels that read the keys. */
bool visibility_describe(struct visibility *visibility, struct gpu *gpu, struct drawn_world *world,
                         struct error *error);

/* Leaves it as all zeros. */
void visibility_release(struct visibility *visibility, struct gpu *gpu);
