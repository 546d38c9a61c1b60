#include "sinks/delivery/jpeg_cache.h"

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

static void forget_files(struct jpeg_tiles *jpeg)
{
    for (int i = 0; i < CHANGE_MAP_MAX_CELLS; i++) {
        blob_unref(jpeg->files[i]);
        jpeg->files[i] = NULL;
    }
    jpeg->version = 0;
}

static void free_entry(struct jpeg_tiles *jpeg)
{
    forget_files(jpeg);
    jpeg_encoder_destroy(jpeg->encoder);
    *jpeg = (struct jpeg_tiles){0};
}

void jpeg_cache_begin(struct jpeg_cache *cache)
{
    for (int i = 0; i < JPEG_CACHE_SIZE; i++)
        cache->all[i].is_needed = cache->all[i].is_submitted = false;
}

/* The entry with this key, or else the place that has been idle longest. */
static struct jpeg_tiles *find_place(struct jpeg_cache *cache, struct jpeg_key key)
{
    struct jpeg_tiles *idlest = NULL;
    for (struct jpeg_tiles *jpeg = cache->all; jpeg < cache->all + JPEG_CACHE_SIZE; jpeg++) {
        if (memcmp(&jpeg->key, &key, sizeof key) == 0)
            return jpeg;
        if (!jpeg->is_needed && (!idlest || jpeg->needed_at < idlest->needed_at))
            idlest = jpeg;
    }
    if (idlest) {
        forget_files(idlest);
        idlest->key = key;
    }
    return idlest;
}

struct jpeg_tiles *jpeg_cache_need(struct jpeg_cache *cache, struct jpeg_key key, int64_t now)
{
    struct jpeg_tiles *jpeg = find_place(cache, key);
    if (jpeg) {
        jpeg->is_needed = true;
        jpeg->needed_at = now;
    }
    return jpeg;
}

struct image *jpeg_cache_shrink(struct jpeg_cache *cache, struct image *picture, int scale,
                                struct error *error)
{
    if (scale == FULL_SCALE)
        return picture;
    struct shrunken *shrunken = &cache->shrunken[scale];
    if (shrunken->image && shrunken->from == picture->version)
        return shrunken->image;
    if (!scale_picture(cache->gpu, &shrunken->image, picture,
                       scale_side(picture->shape.width, scale),
                       scale_side(picture->shape.height, scale), error))
        return NULL;
    shrunken->from = picture->version;
    return shrunken->image;
}

static bool submit_entry(struct jpeg_cache *cache, struct jpeg_tiles *jpeg, struct image *picture,
                         const struct changes *changes, struct error *error)
{
    struct jpeg_key key = jpeg->key;
    struct image *image = jpeg_cache_shrink(cache, picture, key.scale, error);
    if (!image)
        return false;
    struct grid grid = cut_picture(image->shape.width, image->shape.height, key.cut);
    if (memcmp(&grid, &jpeg->grid, sizeof grid) != 0)
        forget_files(jpeg);
    jpeg->grid = grid;
    if (!jpeg->encoder)
        jpeg->encoder = jpeg_encoder_create(cache->gpu);

    bool follows_cells = key.scale == FULL_SCALE && key.cut == CUT_CELLS;
    struct jpeg_job job = {.picture = image,
                           .quality = key.quality,
                           .full_chroma = key.quality >= FULL_CHROMA_QUALITY,
                           .grid = grid,
                           .changes = follows_cells ? changes : NULL,
                           .since = jpeg->version};
    jpeg->is_submitted = jpeg_encoder_submit(jpeg->encoder, &job, error);
    return jpeg->is_submitted;
}

bool jpeg_cache_submit(struct jpeg_cache *cache, struct image *picture,
                       const struct changes *changes, const uint32_t *known, struct error *error)
{
    for (struct jpeg_tiles *jpeg = cache->all; jpeg < cache->all + JPEG_CACHE_SIZE; jpeg++)
        if (jpeg->is_needed && !(known && jpeg->version == *known) &&
            !submit_entry(cache, jpeg, picture, changes, error))
            return false;
    return true;
}

bool jpeg_cache_collect(struct jpeg_cache *cache, uint32_t version, uint64_t *encodes,
                        struct error *error)
{
    for (struct jpeg_tiles *jpeg = cache->all; jpeg < cache->all + JPEG_CACHE_SIZE; jpeg++) {
        if (!jpeg->is_submitted)
            continue;
        struct blob *files[CHANGE_MAP_MAX_CELLS];
        if (!jpeg_encoder_collect(jpeg->encoder, files, error))
            return false;
        for (int i = 0; i < grid_count(jpeg->grid); i++)
            if (files[i]) {
                blob_unref(jpeg->files[i]);
                jpeg->files[i] = files[i];
            }
        *encodes += jpeg->version != version;
        jpeg->version = version;
    }
    return true;
}

void jpeg_cache_trim(struct jpeg_cache *cache, int64_t since)
{
    bool has_freed = false;
    for (struct jpeg_tiles *jpeg = cache->all; jpeg < cache->all + JPEG_CACHE_SIZE; jpeg++)
        if (jpeg->key.scale && jpeg->needed_at < since) {
            free_entry(jpeg);
            has_freed = true;
        }
    /* Those that are still in use come back with the next picture. */
    for (int scale = 0; scale < FULL_SCALE && (has_freed || since == NEVER); scale++)
        image_free(&cache->shrunken[scale].image);
}
