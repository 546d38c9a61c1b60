#include "view/layers/layer.h"

#include <string.h>

#include "base/memory.h"
#include "base/workers.h"
#include "data/geometry.h"
#include "kernels/vertex_pack.h"

/* One thread of the GPU looks this far for a finite position. */
enum { ORIGIN_SEARCH = 1024 };

/* Host arrays go to a GPU in pieces of this many vertices. */
enum { STAGED_VERTICES = 256 * VERTEX_ROW };

static enum vertex_colour colour_of(const struct geometry *geometry)
{
    return geometry_attribute(geometry, ATTRIBUTE_COLOUR)  ? VERTEX_RGBA8
           : geometry_attribute(geometry, ATTRIBUTE_VALUE) ? VERTEX_VALUE
                                                           : VERTEX_PLAIN;
}

/* From the vertex `first` on. `values` may be NULL. */
static struct vertex_array view_from(const struct array *values, int first)
{
    if (!values)
        return (struct vertex_array){0};
    struct vertex_array view = geometry_view(values);
    view.data += first * view.stride;
    return view;
}

static struct vertex_pack_args plan_packing(const struct geometry *geometry, int first,
                                            const double *origin, struct vertices to)
{
    const struct array *colours = geometry_attribute(geometry, ATTRIBUTE_COLOUR);
    const struct array *values = colours ? NULL : geometry_attribute(geometry, ATTRIBUTE_VALUE);
    return (struct vertex_pack_args){view_from(&geometry->positions, first),
                                     view_from(colours, first), view_from(values, first), origin,
                                     to};
}

static void pack_rows(void *args, int first, int end)
{
    vertex_pack_kernel.run_rows(args, VERTEX_ROW, first, end);
}

static bool pack_and_upload(struct gpu *gpu, const struct geometry *geometry, struct vertices to,
                            struct error *error)
{
    struct blob *staged = blob_create(MIN(to.count, STAGED_VERTICES) * sizeof(vec4), error);
    bool ok = staged;
    for (int first = 0; ok && first < to.count; first += STAGED_VERTICES) {
        struct vertices piece = {staged->data, MIN(to.count - first, STAGED_VERTICES)};
        struct vertex_pack_args args = plan_packing(geometry, first, geometry->origin, piece);
        workers_split(howmany(piece.count, VERTEX_ROW), pack_rows, &args);
        ok = gpu_buffer_write(gpu, &(struct gpu_buffer){.data = to.data + first * sizeof(vec4)},
                              piece.data, piece.count * sizeof(vec4), error);
    }
    blob_unref(staged);
    return ok;
}

/* `to` and `bounds` are in the back end's memory. */
static bool pack(struct gpu *gpu, const struct geometry *geometry, struct vertices to,
                 struct bounds *bounds, struct error *error)
{
    bool is_on_device = geometry->positions.residence == ARRAY_ON_DEVICE;
    struct bounds_rebase_args rebase = {
        bounds, .positions = view_from(is_on_device ? &geometry->positions : NULL, 0),
        .count = MIN(geometry->count, ORIGIN_SEARCH)};
    memcpy(rebase.origin, geometry->origin, sizeof rebase.origin);
    if (!gpu_launch(gpu, &bounds_rebase_kernel, &rebase, 1, 1, error))
        return false;
    if (!is_on_device && gpu_info(gpu)->backend == BACKEND_CUDA)
        return pack_and_upload(gpu, geometry, to, error);
    struct vertex_pack_args args = plan_packing(geometry, 0, bounds->origin, to);
    return gpu_launch(gpu, &vertex_pack_kernel, &args, VERTEX_ROW, howmany(to.count, VERTEX_ROW),
                      error);
}

static bool draw_points(struct layer *layer, const struct pass_run *run,
                        const struct drawing *drawing, const struct geometry *geometry,
                        struct error *error)
{
    struct gpu *gpu = run->gpu;
    if (!gpu_buffer_reserve(gpu, &layer->points, geometry->count * sizeof(vec4), ON_DEVICE,
                            error)) {
        layer->points_version = 0;
        return false;
    }
    struct vertices vertices = {layer->points.data, geometry->count};
    if (layer->points_version != geometry->version) {
        struct bounds *bounds = cloud_bounds(&layer->cloud, gpu, error);
        if (!bounds || !pack(gpu, geometry, vertices, bounds, error))
            return false;
        layer->points_version = geometry->version;
    }
    return cloud_draw(&layer->cloud, run, drawing, vertices, colour_of(geometry), geometry->version,
                      error);
}

static bool write_surface(void *context, const struct pass_run *run,
                          const struct surface_memory *memory, struct error *error)
{
    const struct geometry *geometry = context;
    const struct array *normals = geometry_attribute(geometry, ATTRIBUTE_NORMAL);
    return pack(run->gpu, geometry, memory->vertices, memory->bounds, error) &&
           gpu_buffer_write(run->gpu, &(struct gpu_buffer){.data = memory->normals}, normals->data,
                            array_bytes(normals), error);
}

static bool upload_surface(struct layer *layer, const struct pass_run *run,
                           const struct geometry *geometry, struct error *error)
{
    if (!surface_set_triangles(layer->surface, (const uint32_t *)geometry->triangles->data,
                               (const uint32_t *)geometry->faces->data,
                               geometry_triangle_count(geometry), error) ||
        !surface_write(layer->surface, run, geometry->count, colour_of(geometry), write_surface,
                       (void *)geometry, error))
        return false;
    layer->surface_version = geometry->version;
    return true;
}

bool layer_draw(struct layer *layer, const struct pass *pass, const struct pass_run *run,
                const struct geometry *geometry, struct error *error)
{
    struct drawing drawing = drawing_read(pass, 0, run, colour_of(geometry));
    if (!drawing.is_surface)
        return draw_points(layer, run, &drawing, geometry, error);
    return gpu_require_gl(run->gpu, error) &&
           (layer->surface_version == geometry->version ||
            upload_surface(layer, run, geometry, error)) &&
           surface_draw(layer->surface, run, &drawing, error);
}

void layer_release(struct layer *layer, struct gpu *gpu)
{
    gpu_buffer_free(gpu, &layer->points);
    cloud_release(&layer->cloud, gpu);
    surface_close(layer->surface);
}
