/* The layers of a world, kept in step with its frames and with the values that users have set. For
 * the render thread. */
#pragma once

#include "data/frame.h"
#include "view/world/layer.h"

struct listed_layer {
    struct layer *layer;
    char prefix[NAME_SIZE + 1]; /* of its parameters' names */
    uint64_t item_version;
    bool is_known; /* to the framing, which sets it */
    bool is_visible;
    bool is_prepared; /* it is visible, and can be drawn */
};

/* All zeros is an empty list. */
struct layer_list {
    struct listed_layer items[WORLD_MAX_LAYERS];
    int count;
    uint64_t version; /* rises when an item, a value or what is prepared changes */
    /* What they were last updated with. */
    json_t *named;
    char own_prefix[NAME_SIZE + 1];
};

/* Where layers find their values. */
struct layer_settings {
    const json_t *named;                /* all that were set, by name; or NULL */
    const char *own_layer, *own_prefix; /* see world_open() */
};

/* Gives the list a layer for each of the frame's, and each layer its item and its values. Makes
 * `params` the list of all their parameters, and returns whether that has changed. */
bool layer_list_update(struct layer_list *list, struct gpu *gpu, const struct frame *frame,
                       struct layer_settings settings, struct param_list *params);

/* Points the layers at their items in a frame that may lie in other memory than at the last update.
 * Returns false if it has other data. */
bool layer_list_find_items(struct layer_list *list, const struct frame *frame);

/* Prepares those that are visible. Fails only if the GPU has. */
bool layer_list_prepare(struct layer_list *list, struct gpu *gpu, struct error *error);

/* Fills `layers` with the prepared ones of that kind, and returns how many. */
int layer_list_select(const struct layer_list *list, const struct layer_kind *kind,
                      struct layer *layers[WORLD_MAX_LAYERS]);

/* After gpu_wait(): an array with an entry for each layer. */
json_t *layer_list_describe(const struct layer_list *list);

/* Frees what the layers hold on the device. They can be prepared again. */
void layer_list_trim(struct layer_list *list, struct gpu *gpu);

void layer_list_release(struct layer_list *list, struct gpu *gpu);
