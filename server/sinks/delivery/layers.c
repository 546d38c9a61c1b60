#include "sinks/delivery/layers.h"

#include <string.h>

#include "base/clock.h"
#include "base/memory.h"
#include "encode/jpeg.h"
#include "encode/scale.h"

enum { FULL_CHROMA_QUALITY = 90 };

int scale_side(int side, int scale)
{
    return MAX((side * scale + FULL_SCALE / 2) / FULL_SCALE, 1);
}

static void forget_files(struct layer *layer)
{
    for (int i = 0; i < EDITION_MAX_CELLS; i++) {
        blob_unref(layer->files[i]);
        layer->files[i] = NULL;
    }
    layer->version = 0;
}

static void free_layer(struct layer *layer)
{
    forget_files(layer);
    jpeg_encoder_destroy(layer->encoder);
    *layer = (struct layer){0};
}

void layers_begin(struct layers *layers)
{
    for (int i = 0; i < MAX_LAYERS; i++)
        layers->all[i].is_needed = layers->all[i].is_submitted = false;
}

/* The layer with this key, or else the place that has been idle longest. */
static struct layer *find_place(struct layers *layers, struct layer_key key)
{
    struct layer *idlest = NULL;
    for (struct layer *layer = layers->all; layer < layers->all + MAX_LAYERS; layer++) {
        if (memcmp(&layer->key, &key, sizeof key) == 0)
            return layer;
        if (!layer->is_needed && (!idlest || layer->needed_at < idlest->needed_at))
            idlest = layer;
    }
    if (idlest) {
        forget_files(idlest);
        idlest->key = key;
    }
    return idlest;
}

struct layer *layers_need(struct layers *layers, struct layer_key key, int64_t now)
{
    struct layer *layer = find_place(layers, key);
    if (layer) {
        layer->is_needed = true;
        layer->needed_at = now;
    }
    return layer;
}

struct image *layers_shrink(struct layers *layers, struct image *picture, int scale,
                            struct error *error)
{
    if (scale == FULL_SCALE)
        return picture;
    struct shrunken *shrunken = &layers->shrunken[scale];
    if (shrunken->image && shrunken->from == picture->version)
        return shrunken->image;
    if (!scale_picture(layers->gpu, &shrunken->image, picture,
                       scale_side(picture->shape.width, scale),
                       scale_side(picture->shape.height, scale), error))
        return NULL;
    shrunken->from = picture->version;
    return shrunken->image;
}

static bool submit_layer(struct layers *layers, struct layer *layer, struct image *picture,
                         const struct changes *changes, struct error *error)
{
    struct layer_key key = layer->key;
    struct image *image = layers_shrink(layers, picture, key.scale, error);
    if (!image)
        return false;
    struct grid grid = cut_picture(image->shape.width, image->shape.height, key.cut);
    if (memcmp(&grid, &layer->grid, sizeof grid) != 0)
        forget_files(layer);
    layer->grid = grid;
    if (!layer->encoder)
        layer->encoder = jpeg_encoder_create(layers->gpu);

    bool follows_cells = key.scale == FULL_SCALE && key.cut == CUT_CELLS;
    struct jpeg_job job = {.picture = image,
                           .quality = key.quality,
                           .full_chroma = key.quality >= FULL_CHROMA_QUALITY,
                           .grid = grid,
                           .changes = follows_cells ? changes : NULL,
                           .since = layer->version};
    layer->is_submitted = jpeg_encoder_submit(layer->encoder, &job, error);
    return layer->is_submitted;
}

bool layers_submit(struct layers *layers, struct image *picture, const struct changes *changes,
                   const uint32_t *known, struct error *error)
{
    for (struct layer *layer = layers->all; layer < layers->all + MAX_LAYERS; layer++)
        if (layer->is_needed && !(known && layer->version == *known) &&
            !submit_layer(layers, layer, picture, changes, error))
            return false;
    return true;
}

bool layers_collect(struct layers *layers, uint32_t version, uint64_t *encodes, struct error *error)
{
    for (struct layer *layer = layers->all; layer < layers->all + MAX_LAYERS; layer++) {
        if (!layer->is_submitted)
            continue;
        struct blob *files[EDITION_MAX_CELLS];
        if (!jpeg_encoder_collect(layer->encoder, files, error))
            return false;
        for (int i = 0; i < grid_count(layer->grid); i++)
            if (files[i]) {
                blob_unref(layer->files[i]);
                layer->files[i] = files[i];
            }
        *encodes += layer->version != version;
        layer->version = version;
    }
    return true;
}

void layers_trim(struct layers *layers, int64_t since)
{
    bool has_freed = false;
    for (struct layer *layer = layers->all; layer < layers->all + MAX_LAYERS; layer++)
        if (layer->key.scale && layer->needed_at < since) {
            free_layer(layer);
            has_freed = true;
        }
    /* Those that are still in use come back with the next picture. */
    for (int scale = 0; scale < FULL_SCALE && (has_freed || since == NEVER); scale++)
        image_free(&layers->shrunken[scale].image);
}
