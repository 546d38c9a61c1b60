#include "view/layers/cloud.h"

#include "base/memory.h"
#include "view/layers/bounds.h"

/* Large enough to see and to look solid together, but never a blot. */
static int automatic_point_size(const struct drawing *drawing, int count)
{
    double side = MIN(drawing->width, drawing->height);
    return (int)lround(fmax(1, fmin(side / sqrt(count), fmax(side / 120, 3))));
}

static bool hold_palette(struct cloud *cloud, struct gpu *gpu, const struct drawing *drawing,
                         struct error *error)
{
    if (cloud->palette.data &&
        memcmp(cloud->palette_held, drawing->palette, sizeof drawing->palette) == 0)
        return true;
    memcpy(cloud->palette_held, drawing->palette, sizeof drawing->palette);
    return gpu_buffer_reserve(gpu, &cloud->palette, sizeof drawing->palette, ON_DEVICE, error) &&
           gpu_buffer_write(gpu, &cloud->palette, drawing->palette, sizeof drawing->palette, error);
}

static bool clear_keys(struct gpu *gpu, struct gpu_buffer *keys, const struct drawing *drawing,
                       struct error *error)
{
    size_t size = (size_t)drawing->width * drawing->height * sizeof NO_POINT;
    return gpu_buffer_reserve(gpu, keys, size, ON_DEVICE, error) &&
           gpu_buffer_fill(gpu, keys, 0xff, size, error);
}

/* Points have no normals or corners, so those outputs are zeros. */
static bool open_outputs(const struct pass_run *run, const struct drawing *drawing,
                         struct plane planes[CLOUD_OUTPUTS], struct error *error)
{
    for (int i = 0; i < OUTPUT_COUNT; i++) {
        if (!drawing_wants(run, i))
            continue;
        if (i >= CLOUD_OUTPUTS)
            image_free(&run->outputs[i]);
        if (!drawing_reserve(drawing, run, i, error) ||
            (i < CLOUD_OUTPUTS && !image_plane(run->outputs[i], ACCESS_WRITE, &planes[i], error)))
            return false;
    }
    return true;
}

struct bounds *cloud_bounds(struct cloud *cloud, struct gpu *gpu, struct error *error)
{
    bool ok = gpu_buffer_reserve(gpu, &cloud->bounds, sizeof(struct bounds), ON_DEVICE, error);
    return ok ? cloud->bounds.data : NULL;
}

static bool measure(struct cloud *cloud, const struct pass_run *run, struct vertices vertices,
                    enum paint paint, uint64_t version, struct error *error)
{
    if (version && version == cloud->measured_version)
        return true;
    struct bounds *bounds = cloud_bounds(cloud, run->gpu, error);
    if (!bounds || !bounds_measure(run, vertices, paint, bounds, error))
        return false;
    cloud->measured_version = version;
    return true;
}

bool cloud_draw(struct cloud *cloud, const struct pass_run *run, const struct drawing *drawing,
                struct vertices vertices, enum paint paint, uint64_t version, struct error *error)
{
    struct gpu *gpu = run->gpu;
    int size =
        drawing->point_size ? drawing->point_size : automatic_point_size(drawing, vertices.count);
    if (!measure(cloud, run, vertices, paint, version, error) ||
        !hold_palette(cloud, gpu, drawing, error) ||
        !clear_keys(gpu, &cloud->centres, drawing, error) ||
        (size > 1 && !clear_keys(gpu, &cloud->discs, drawing, error)))
        return false;
    struct cloud_args args = {
        .vertices = vertices,
        .bounds = cloud->bounds.data,
        .camera = drawing->camera,
        .width = drawing->width,
        .height = drawing->height,
        .centres = cloud->centres.data,
        .discs = size > 1 ? cloud->discs.data : cloud->centres.data,
        .point_size = size,
        .colouring = drawing->colouring,
        .palette = cloud->palette.data,
        .shading = drawing->shading,
    };
    memcpy(args.background, drawing->background, sizeof args.background);
    return open_outputs(run, drawing, args.outputs, error) &&
           gpu_launch(gpu, &cloud_splat_kernel, &args, VERTEX_ROW,
                      howmany(vertices.count, VERTEX_ROW), error) &&
           (size == 1 ||
            gpu_launch(gpu, &cloud_widen_kernel, &args, drawing->width, drawing->height, error)) &&
           gpu_launch(gpu, &cloud_resolve_kernel, &args, drawing->width, drawing->height, error);
}

void cloud_release(struct cloud *cloud, struct gpu *gpu)
{
    gpu_buffer_free(gpu, &cloud->bounds);
    gpu_buffer_free(gpu, &cloud->palette);
    gpu_buffer_free(gpu, &cloud->centres);
    gpu_buffer_free(gpu, &cloud->discs);
}
