#include "passes/kernel/grid.h"

#include "base/bitmap.h"
#include "base/memory.h"
#include "data/frame.h"
#include "data/geometry.h"
#include "data/values.h"

enum { VERTEX_BYTES = 4 * sizeof(float), PAINT_OFFSET = 3 * sizeof(float) };

struct grid {
    struct world_pass *pass;
    struct gpu *gpu;
    struct grid_options options;
    char name[NAME_SIZE];
    struct gpu_buffer vertices;
    struct frame *frame; /* that describes them */
};

static bool view_columns(struct array *array, struct blob *vertices, enum residence residence,
                         size_t offset, enum element element, int columns, struct error *error)
{
    int64_t count = (int64_t)(vertices->size / VERTEX_BYTES);
    if (!array_describe(array, element, 2, (int64_t[]){count, columns}, error))
        return false;
    array->axes[0].stride = VERTEX_BYTES;
    array->is_borrowed = true; /* the next frame writes them again */
    return array_attach(array, vertices, offset, residence, error);
}

static struct geometry *describe(const struct grid *grid, struct blob *vertices,
                                 enum residence residence, struct error *error)
{
    bool is_packed = grid->options.paint == PAINT_COLOUR;
    struct array positions = {0}, paint = {0};
    struct geometry *geometry = NULL;
    if (view_columns(&positions, vertices, residence, 0, ELEMENT_F32, 3, error) &&
        view_columns(&paint, vertices, residence, PAINT_OFFSET,
                     is_packed ? ELEMENT_U8 : ELEMENT_F32, is_packed ? 3 : 1, error))
        geometry =
            geometry_create(&positions, grid->options.paint == PAINT_NONE ? NULL : &paint, error);
    array_release(&positions);
    array_release(&paint);
    return geometry;
}

/* One row or column has no cells. */
static bool make_frame(struct grid *grid, void *data, enum residence residence, int width,
                       int height, struct error *error)
{
    struct blob *vertices = blob_wrap(data, (size_t)width * height * VERTEX_BYTES, NULL, NULL);
    struct geometry *geometry = describe(grid, vertices, residence, error);
    blob_unref(vertices);
    if (!geometry)
        return false;
    bool has_cells = width > 1 && height > 1;
    if (has_cells)
        geometry_join_grid(geometry, width);
    struct item *item =
        item_from_geometry(grid->name, has_cells ? ITEM_MESH : ITEM_POINTS, geometry);
    item->info = json_pack("{ss}", "draw", grid->options.starts_as_points ? "points" : "surface");
    frame_unref(grid->frame);
    grid->frame = frame_create(0);
    frame_add(grid->frame, item);
    return true;
}

/* Until the kernel has run, a grid of zeros tells the world which parameters to offer. */
struct grid *grid_open(struct world_pass *pass, const struct pass_spec *spec,
                       struct grid_options options, struct error *error)
{
    static float zeros[2][2][4];
    struct grid *grid = NEW(struct grid);
    *grid = (struct grid){pass, spec->gpu, options};
    name_from_path(grid->name, spec->path);
    pass->world = world_open(&pass->pass, spec->gpu, NULL, error);
    if (pass->world && make_frame(grid, zeros, ARRAY_ON_HOST, 2, 2, error))
        return grid;
    grid_close(grid);
    return NULL;
}

static struct pass_run with_frame(const struct grid *grid, const struct pass_run *run)
{
    struct pass_run own = *run;
    own.frame = grid->frame;
    return own;
}

void grid_fit_params(struct grid *grid, const struct pass_run *run, struct param *params)
{
    struct pass_run own = with_frame(grid, run);
    world_fit_params(grid->pass->world, &own, params);
}

bool grid_draw(struct grid *grid, const struct pass_run *run, int width, int height,
               struct error *error)
{
    if ((int64_t)width * height > GRID_MAX_VERTICES)
        return FAIL(error, ERROR_LIMIT,
                    "a grid of %dx%d is past the limit of %d vertices; set a SIZE", width, height,
                    GRID_MAX_VERTICES);
    struct shape shape = {width, height, 4, SAMPLE_F32};
    if (!gpu_buffer_reserve(grid->gpu, &grid->vertices, shape_bytes(shape), ON_DEVICE, error))
        return false;
    struct plane plane = {shape, grid->vertices.data, .pitch = (long long)shape_row_bytes(shape)};
    bool is_cuda = gpu_info(grid->gpu)->backend == BACKEND_CUDA;
    if (!make_frame(grid, plane.data, is_cuda ? ARRAY_ON_DEVICE : ARRAY_ON_HOST, width, height,
                    error) ||
        !grid->options.fill(&grid->pass->pass, run, &plane, error))
        return false;
    struct pass_run own = with_frame(grid, run);
    return world_run(grid->pass->world, &own, error);
}

bool grid_probe(struct grid *grid, int x, int y, json_t *answer, struct error *error)
{
    return world_probe(grid->pass->world, grid->frame, x, y, answer, error);
}

bool grid_download(struct grid *grid, struct array *positions, struct error *error)
{
    return array_download(grid->gpu, &grid->frame->items[0]->geometry->positions, positions, error);
}

void grid_close(struct grid *grid)
{
    if (!grid)
        return;
    world_close(grid->pass->world);
    frame_unref(grid->frame);
    gpu_buffer_free(grid->gpu, &grid->vertices);
    free(grid);
}
