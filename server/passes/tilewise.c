#include "passes/tilewise.h"

static struct raster cell_of(struct raster grid, struct tiling tiles, int index)
{
    grid.data = raster_address(&grid, index % tiles.columns * tiles.width,
                               index / tiles.columns * tiles.height, 0);
    grid.width = tiles.width;
    grid.height = tiles.height;
    return grid;
}

static bool repack(struct gpu *gpu, struct raster from, struct raster to, struct error *error)
{
    struct repack_args args = {from, to};
    return gpu_launch(gpu, &repack_kernel, &args, from.width, from.height, error);
}

/* Tells where the result's samples lie. */
static bool run_on_cell(struct tilewise *work, struct gpu *gpu, const struct image *input,
                        struct raster cell, struct raster *result, struct error *error)
{
    struct raster tile = cell;
    if (!image_write_raster(gpu, &work->tile, &tile, error) || !repack(gpu, cell, tile, error))
        return false;
    image_set_palette(work->tile, input->palette);
    work->tile->meaning = input->meaning;
    return work->run(work->context, work->tile, &work->result, error) &&
           image_raster(work->result, result, error);
}

bool tilewise_run(struct tilewise *work, struct gpu *gpu, struct image *input,
                  struct image **output, struct error *error)
{
    struct tiling tiles = input->meaning.tiles;
    if (tiles.count == 0)
        return work->run(work->context, input, output, error);
    if (tiles.count > TILEWISE_MAX_TILES)
        return FAIL(error, ERROR_LIMIT,
                    "a filter takes up to %d tiles, not %d: show a slice of that axis instead",
                    TILEWISE_MAX_TILES, tiles.count);
    struct raster from, to, result;
    if (!image_raster(input, &from, error))
        return false;
    int cells = tiles.columns * (from.height / tiles.height); /* the empty ones too */
    for (int i = 0; i < cells; i++) {
        if (!run_on_cell(work, gpu, input, cell_of(from, tiles, i), &result, error))
            return false;
        if (i == 0) {
            to = (struct raster){NULL, result.element, from.width, from.height, result.channels};
            if (!image_write_raster(gpu, output, &to, error))
                return false;
            (*output)->meaning = work->result->meaning;
        }
        if (!repack(gpu, result, cell_of(to, tiles, i), error))
            return false;
    }
    return true;
}

void tilewise_release(struct tilewise *work)
{
    image_free(&work->tile);
    image_free(&work->result);
}
