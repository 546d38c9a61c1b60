#include "view/layers/grid.h"

#include "base/memory.h"
#include "data/array.h"
#include "view/layers/cloud.h"
#include "view/layers/surface.h"
#include "view/layers/vertex_buffer.h"

struct grid {
    struct pass *pass;
    struct gpu *gpu;
    struct grid_options options;
    int first_param;
    struct shape shape;  /* of this frame's vertices */
    struct shape joined; /* of those that the surface's triangles join */
    bool is_surface;     /* whether this frame's vertices are in `surface`, or in `points` */
    struct gpu_buffer points;
    struct cloud cloud;
    struct surface *surface;
};

struct grid *grid_open(struct pass *pass, struct gpu *gpu, struct grid_options options,
                       struct error *error)
{
    struct grid *grid = NEW(struct grid);
    *grid = (struct grid){pass, gpu, options, .first_param = pass->params.count};
    if (surface_offer(&grid->surface, pass, gpu,
                      options.starts_as_points ? STARTS_AS_POINTS : STARTS_AS_SURFACE, error))
        return grid;
    grid_close(grid);
    return NULL;
}

void grid_close(struct grid *grid)
{
    if (!grid)
        return;
    gpu_buffer_free(grid->gpu, &grid->points);
    cloud_release(&grid->cloud, grid->gpu);
    surface_close(grid->surface);
    free(grid);
}

static bool fill(const struct grid *grid, const struct pass_run *run, void *vertices,
                 struct error *error)
{
    struct plane plane = {grid->shape, vertices, .pitch = (long long)shape_row_bytes(grid->shape)};
    return grid->options.fill(grid->pass, run, &plane, error);
}

static bool draw_points(struct grid *grid, const struct pass_run *run,
                        const struct drawing *drawing, struct error *error)
{
    int count = grid->shape.width * grid->shape.height;
    return gpu_buffer_reserve(run->gpu, &grid->points, shape_bytes(grid->shape), ON_DEVICE,
                              error) &&
           fill(grid, run, grid->points.data, error) &&
           cloud_draw(&grid->cloud, run, drawing, (struct vertices){grid->points.data, count},
                      grid->options.paint, 0, error);
}

/* Two triangles to a cell, row by row. */
static bool join_neighbours(struct grid *grid, struct error *error)
{
    uint32_t width = grid->shape.width, height = grid->shape.height;
    size_t count = 2 * (size_t)(width - 1) * (height - 1);
    struct blob *indices = blob_create(3 * count * sizeof(uint32_t), error);
    if (!indices)
        return false;
    uint32_t *next = (uint32_t *)indices->data;
    for (uint32_t y = 0; y < height - 1; y++)
        for (uint32_t at = y * width; at < (y + 1) * width - 1; at++, next += 6)
            memcpy(next, (uint32_t[]){at, at + width, at + 1, at + 1, at + width, at + width + 1},
                   6 * sizeof *next);
    bool ok = surface_set_triangles(grid->surface, (uint32_t *)indices->data, NULL, count, error);
    grid->joined = ok ? grid->shape : (struct shape){0};
    blob_unref(indices);
    return ok;
}

static bool write_surface(void *context, const struct pass_run *run,
                          const struct surface_memory *memory, struct error *error)
{
    const struct grid *grid = context;
    struct grid_normals_args args = {memory->vertices, grid->shape.width, grid->shape.height,
                                     memory->normals};
    return fill(grid, run, memory->vertices.data, error) &&
           gpu_launch(run->gpu, &grid_normals_kernel, &args, args.width, args.height, error);
}

bool grid_draw(struct grid *grid, const struct pass_run *run, int width, int height,
               struct error *error)
{
    if ((int64_t)width * height > GRID_MAX_VERTICES)
        return FAIL(error, ERROR_LIMIT,
                    "a grid of %dx%d is past the limit of %d vertices; set a SIZE", width, height,
                    GRID_MAX_VERTICES);
    grid->shape = (struct shape){width, height, 4, SAMPLE_F32};
    enum paint paint = grid->options.paint;
    struct drawing drawing = drawing_read(grid->pass, grid->first_param, run, paint);
    /* One row has no cells. */
    grid->is_surface = drawing.is_surface && width > 1 && height > 1;
    if (!grid->is_surface)
        return draw_points(grid, run, &drawing, error);
    return gpu_require_gl(run->gpu, error) &&
           (shape_equal(grid->joined, grid->shape) || join_neighbours(grid, error)) &&
           surface_write(grid->surface, run, width * height, paint, write_surface, grid, error) &&
           surface_draw(grid->surface, run, &drawing, error);
}

bool grid_download(struct grid *grid, struct array *positions, struct error *error)
{
    struct vertices points = {grid->points.data, grid->shape.width * grid->shape.height};
    if (!array_describe(positions, ELEMENT_F32, 2, (int64_t[]){points.count, 3}, error))
        return false;
    positions->axes[0].stride = sizeof(vec4);
    struct blob *copy = grid->is_surface ? surface_download(grid->surface, points.count, error)
                                         : vertices_download(grid->gpu, points, error);
    bool ok = copy && array_attach(positions, copy, 0, ARRAY_ON_HOST, error);
    blob_unref(copy);
    return ok;
}
