#include "encode/regions.h"

#include <string.h>

#include "base/memory.h"
#include "kernels/changes.h"

struct grid grid_whole(int width, int height)
{
    return (struct grid){width, height, roundup(width, 16), roundup(height, 16)};
}

int grid_columns(struct grid grid)
{
    return howmany(grid.width, grid.region_width);
}

int grid_count(struct grid grid)
{
    return grid_columns(grid) * howmany(grid.height, grid.region_height);
}

struct region grid_region(struct grid grid, int index)
{
    int x = index % grid_columns(grid) * grid.region_width;
    int y = index / grid_columns(grid) * grid.region_height;
    return (struct region){x, y, MIN(grid.region_width, grid.width - x),
                           MIN(grid.region_height, grid.height - y)};
}

static bool is_region_side(int side)
{
    return side > 0 && side <= PICTURE_MAX_SIDE && side % 16 == 0;
}

bool grid_check(struct grid grid, const struct image *picture, struct error *error)
{
    struct shape shape = picture->shape;
    if (shape.channels != 4 || shape.type != SAMPLE_U8)
        return FAIL(error, ERROR_BAD_REQUEST, "only an rgba8 picture can be encoded");
    if (shape.width > PICTURE_MAX_SIDE || shape.height > PICTURE_MAX_SIDE)
        return FAIL(error, ERROR_LIMIT,
                    "a %dx%d picture is over the limit of %d a side; show it smaller with --size",
                    shape.width, shape.height, PICTURE_MAX_SIDE);
    if (grid.width != shape.width || grid.height != shape.height ||
        !is_region_side(grid.region_width) || !is_region_side(grid.region_height) ||
        grid_count(grid) > GRID_MAX_REGIONS)
        return FAIL(error, ERROR_BAD_REQUEST, "a %dx%d picture cannot be cut into %dx%d regions",
                    shape.width, shape.height, grid.region_width, grid.region_height);
    return true;
}

struct changes {
    struct gpu *gpu;
    struct grid grid;
    struct image *last;
    struct gpu_buffer versions, host_versions;
};

struct changes *changes_create(struct gpu *gpu)
{
    struct changes *changes = NEW(struct changes);
    changes->gpu = gpu;
    return changes;
}

void changes_destroy(struct changes *changes)
{
    if (!changes)
        return;
    image_free(&changes->last);
    gpu_buffer_free(changes->gpu, &changes->versions);
    gpu_buffer_free(changes->gpu, &changes->host_versions);
    free(changes);
}

static bool reserve(struct changes *changes, struct error *error)
{
    struct gpu *gpu = changes->gpu;
    size_t table = GRID_MAX_REGIONS * sizeof(uint32_t);
    return gpu_buffer_reserve(gpu, &changes->versions, table, ON_DEVICE, error) &&
           gpu_buffer_reserve(gpu, &changes->host_versions, table, ON_HOST, error);
}

bool changes_submit(struct changes *changes, struct image *picture, struct grid grid,
                    uint32_t version, struct error *error)
{
    struct changes_args args = {.region_width = grid.region_width,
                                .region_height = grid.region_height,
                                .marks_all = memcmp(&grid, &changes->grid, sizeof grid) != 0,
                                .version = version};
    changes->grid = (struct grid){0}; /* after a failure, nothing is known of the last picture */
    if (!grid_check(grid, picture, error) || !reserve(changes, error) ||
        !image_plane(picture, ACCESS_READ, &args.picture, error) ||
        !(args.marks_all || image_plane(changes->last, ACCESS_READ, &args.last, error)))
        return false;
    args.columns = grid_columns(grid);
    args.versions = changes->versions.data;
    args.host_versions = changes->host_versions.data;
    if (!gpu_launch(changes->gpu, &changes_kernel, &args, howmany(grid.width, CHANGES_CELL_WIDTH),
                    howmany(grid.height, CHANGES_CELL_HEIGHT), error) ||
        !image_copy(&changes->last, picture, error))
        return false;
    changes->grid = grid;
    return true;
}

const uint32_t *changes_versions(const struct changes *changes)
{
    return changes->host_versions.data;
}

const uint32_t *changes_device_versions(const struct changes *changes)
{
    return changes->versions.data;
}
