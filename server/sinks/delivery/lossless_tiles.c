#include "sinks/delivery/lossless_tiles.h"

#include <string.h>

#include "base/memory.h"
#include "base/workers.h"
#include "encode/png.h"

enum { TILES_PER_JOB = 8 };

struct grid lossless_tiles_grid(int width, int height)
{
    return (struct grid){width, height, TILE_WIDTH, TILE_HEIGHT};
}

/* False when there is no more to do. */
static bool encode_next_tile(struct lossless_tiles *lossless)
{
    int index = atomic_fetch_add(&lossless->next, 1);
    if (index >= grid_count(lossless->grid) || lossless->is_abandoned)
        return false;
    struct error error;
    if (!lossless->files[index])
        lossless->files[index] =
            encode_png(&lossless->picture, grid_region(lossless->grid, index), &error);
    if (!lossless->files[index] && !atomic_exchange(&lossless->is_abandoned, true))
        lossless->error = error;
    return true;
}

static void run_job(void *context)
{
    struct lossless_tiles *lossless = context;
    int count = 0;
    while (count < TILES_PER_JOB && encode_next_tile(lossless))
        count++;
    if (count == TILES_PER_JOB) {
        workers_post(run_job, lossless);
    } else if (atomic_fetch_sub(&lossless->working, 1) == 1) {
        bitmap_release(&lossless->picture);
        lossless->done(lossless->context, lossless);
    }
}

struct lossless_tiles *lossless_tiles_start(const struct change_map *map, struct bitmap *picture,
                                            const struct lossless_tiles *last,
                                            lossless_tiles_callback *done, void *context)
{
    struct grid grid = lossless_tiles_grid(picture->shape.width, picture->shape.height);
    int count = grid_count(grid), jobs = MIN(workers_count(), howmany(count, TILES_PER_JOB));
    struct lossless_tiles *lossless = NEW(struct lossless_tiles);
    *lossless = (struct lossless_tiles){.map = *map,
                                        .grid = grid,
                                        .files = memory_zeroed(count, sizeof *lossless->files),
                                        .picture = *picture,
                                        .working = jobs,
                                        .done = done,
                                        .context = context};
    *picture = (struct bitmap){0};

    if (last && memcmp(&grid, &last->grid, sizeof grid) == 0)
        for (int i = 0; i < count; i++)
            if (change_map_version_of(map, grid, i) <= last->map.stamp.version)
                lossless->files[i] = blob_ref(last->files[i]);
    for (int i = 0; i < jobs; i++)
        workers_post(run_job, lossless);
    return lossless;
}

void lossless_tiles_free(struct lossless_tiles *lossless)
{
    if (!lossless)
        return;
    for (int i = 0; i < grid_count(lossless->grid); i++)
        blob_unref(lossless->files[i]);
    free(lossless->files);
    free(lossless);
}
