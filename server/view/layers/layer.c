#include "view/layers/layer.h"

#include <limits.h>
#include <string.h>

#include "base/memory.h"
#include "base/workers.h"
#include "data/geometry.h"
#include "kernels/vertex_pack.h"

/* One thread of the GPU looks this far for a finite position. */
enum { ORIGIN_SEARCH = 1024 };

/* Host arrays go to a GPU in pieces of this many vertices. */
enum { STAGED_VERTICES = 256 * VERTEX_ROW };

static enum paint paint_of(const struct geometry *geometry)
{
    return geometry_attribute(geometry, ATTRIBUTE_COLOUR)  ? PAINT_COLOUR
           : geometry_attribute(geometry, ATTRIBUTE_VALUE) ? PAINT_VALUE
                                                           : PAINT_NONE;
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

static struct vertex_paint paint_from(const struct geometry *geometry, int first)
{
    const struct array *colours = geometry_attribute(geometry, ATTRIBUTE_COLOUR);
    const struct array *values = colours ? NULL : geometry_attribute(geometry, ATTRIBUTE_VALUE);
    return (struct vertex_paint){view_from(colours, first), view_from(values, first)};
}

static struct vertex_pack_args plan_packing(const struct geometry *geometry, int first,
                                            const double *origin, struct vertices to)
{
    return (struct vertex_pack_args){view_from(&geometry->positions, first),
                                     paint_from(geometry, first), origin, to};
}

static bool can_kernels_read(const struct gpu *gpu, const struct geometry *geometry)
{
    return geometry->positions.residence == ARRAY_ON_DEVICE ||
           gpu_info(gpu)->backend != BACKEND_CUDA;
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

/* `bounds` is in the back end's memory. */
static bool rebase(struct gpu *gpu, const struct geometry *geometry, struct bounds *bounds,
                   struct error *error)
{
    bool is_on_device = geometry->positions.residence == ARRAY_ON_DEVICE;
    struct bounds_rebase_args args = {
        bounds, .positions = view_from(is_on_device ? &geometry->positions : NULL, 0),
        .count = MIN(geometry->count, ORIGIN_SEARCH)};
    memcpy(args.origin, geometry->origin, sizeof args.origin);
    return gpu_launch(gpu, &bounds_rebase_kernel, &args, 1, 1, error);
}

/* After rebase(). */
static bool pack(struct gpu *gpu, const struct geometry *geometry, struct vertices to,
                 const struct bounds *bounds, struct error *error)
{
    if (!can_kernels_read(gpu, geometry))
        return pack_and_upload(gpu, geometry, to, error);
    struct vertex_pack_args args = plan_packing(geometry, 0, bounds->origin, to);
    return gpu_launch(gpu, &vertex_pack_kernel, &args, VERTEX_ROW, howmany(to.count, VERTEX_ROW),
                      error);
}

/* The usual array of floats is drawn where it lies. Any other gives vertices with no data. */
static struct vertices find_in_place(const struct gpu *gpu, const struct geometry *geometry)
{
    struct vertex_array view = geometry_view(&geometry->positions);
    bool is_plain = view.element == ELEMENT_F32 && !view.is_swapped &&
                    view.component_stride == sizeof(float) && view.stride > 0 &&
                    view.stride <= INT_MAX &&
                    ((uintptr_t)view.data | view.stride) % sizeof(float) == 0;
    if (!is_plain || !can_kernels_read(gpu, geometry))
        return (struct vertices){.count = geometry->count};
    return (struct vertices){(uint8_t *)view.data, geometry->count, (int)view.stride,
                             paint_from(geometry, 0)};
}

static bool prepare_points(struct layer *layer, struct gpu *gpu, const struct geometry *geometry,
                           struct error *error)
{
    struct vertices *points = &layer->points;
    struct bounds *bounds = cloud_bounds(&layer->cloud, gpu, error);
    if (!bounds || !rebase(gpu, geometry, bounds, error))
        return false;
    *points = find_in_place(gpu, geometry);
    if (points->data) {
        gpu_buffer_free(gpu, &layer->packed);
        return true;
    }
    if (!gpu_buffer_reserve(gpu, &layer->packed, points->count * sizeof(vec4), ON_DEVICE, error))
        return false;
    points->data = layer->packed.data;
    return pack(gpu, geometry, *points, bounds, error);
}

static bool draw_points(struct layer *layer, const struct pass_run *run,
                        const struct drawing *drawing, const struct geometry *geometry,
                        struct error *error)
{
    if (layer->points_version != geometry->version)
        layer->points_version =
            prepare_points(layer, run->gpu, geometry, error) ? geometry->version : 0;
    return layer->points_version && cloud_draw(&layer->cloud, run, drawing, layer->points,
                                               paint_of(geometry), geometry->version, error);
}

static bool write_surface(void *context, const struct pass_run *run,
                          const struct surface_memory *memory, struct error *error)
{
    const struct geometry *geometry = context;
    const struct array *normals = geometry_attribute(geometry, ATTRIBUTE_NORMAL);
    return rebase(run->gpu, geometry, memory->bounds, error) &&
           pack(run->gpu, geometry, memory->vertices, memory->bounds, error) &&
           gpu_buffer_write(run->gpu, &(struct gpu_buffer){.data = memory->normals}, normals->data,
                            array_bytes(normals), error);
}

static bool upload_surface(struct layer *layer, const struct pass_run *run,
                           const struct geometry *geometry, struct error *error)
{
    if (!surface_set_triangles(layer->surface, (const uint32_t *)geometry->triangles->data,
                               (const uint32_t *)geometry->faces->data,
                               geometry_triangle_count(geometry), error) ||
        !surface_write(layer->surface, run, geometry->count, paint_of(geometry), write_surface,
                       (void *)geometry, error))
        return false;
    layer->surface_version = geometry->version;
    return true;
}

bool layer_draw(struct layer *layer, const struct pass *pass, const struct pass_run *run,
                const struct geometry *geometry, struct error *error)
{
    struct drawing drawing = drawing_read(pass, 0, run, paint_of(geometry));
    if (!drawing.is_surface)
        return draw_points(layer, run, &drawing, geometry, error);
    return gpu_require_gl(run->gpu, error) &&
           (layer->surface_version == geometry->version ||
            upload_surface(layer, run, geometry, error)) &&
           surface_draw(layer->surface, run, &drawing, error);
}

void layer_release(struct layer *layer, struct gpu *gpu)
{
    gpu_buffer_free(gpu, &layer->packed);
    cloud_release(&layer->cloud, gpu);
    surface_close(layer->surface);
}
