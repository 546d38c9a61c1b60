#include "render/geometry/cloud.h"

#include "base/memory.h"
#include "render/geometry/bounds.h"

/* Large enough to see and to look solid together, but never a blot. */
static int automatic_point_size(const struct look *look, int count)
{
    double side = MIN(look->width, look->height);
    return (int)lround(fmax(1, fmin(side / sqrt(count), fmax(side / 120, 3))));
}

static bool hold_palette(struct cloud *cloud, struct gpu *gpu, const struct look *look,
                         struct error *error)
{
    if (cloud->palette.data &&
        memcmp(cloud->palette_held, look->palette, sizeof look->palette) == 0)
        return true;
    memcpy(cloud->palette_held, look->palette, sizeof look->palette);
    return gpu_buffer_reserve(gpu, &cloud->palette, sizeof look->palette, ON_DEVICE, error) &&
           gpu_buffer_write(gpu, &cloud->palette, look->palette, sizeof look->palette, error);
}

static bool clear_keys(struct gpu *gpu, struct gpu_buffer *keys, const struct look *look,
                       struct error *error)
{
    size_t size = (size_t)look->width * look->height * sizeof NO_POINT;
    return gpu_buffer_reserve(gpu, keys, size, ON_DEVICE, error) &&
           gpu_buffer_fill(gpu, keys, 0xff, size, error);
}

/* Points have no normals or corners, so those outputs are zeros. */
static bool open_outputs(const struct pass_run *run, const struct look *look,
                         struct plane planes[CLOUD_OUTPUTS], struct error *error)
{
    for (int i = 0; i < OUTPUT_COUNT; i++) {
        if (!look_wants(run, i))
            continue;
        if (i >= CLOUD_OUTPUTS)
            image_free(&run->outputs[i]);
        if (!look_reserve(look, run, i, error) ||
            (i < CLOUD_OUTPUTS && !image_plane(run->outputs[i], ACCESS_WRITE, &planes[i], error)))
            return false;
    }
    return true;
}

static bool measure(struct cloud *cloud, const struct pass_run *run, struct vertices vertices,
                    enum vertex_colour vertex_colour, uint64_t version, struct error *error)
{
    if (version && version == cloud->measured_version)
        return true;
    if (!gpu_buffer_reserve(run->gpu, &cloud->bounds, sizeof(struct bounds), ON_DEVICE, error) ||
        !bounds_measure(run, vertices, vertex_colour, cloud->bounds.data, error))
        return false;
    cloud->measured_version = version;
    return true;
}

bool cloud_draw(struct cloud *cloud, const struct pass_run *run, const struct look *look,
                struct vertices vertices, enum vertex_colour vertex_colour, uint64_t version,
                struct error *error)
{
    struct gpu *gpu = run->gpu;
    int size = look->point_size ? look->point_size : automatic_point_size(look, vertices.count);
    if (!measure(cloud, run, vertices, vertex_colour, version, error) ||
        !hold_palette(cloud, gpu, look, error) || !clear_keys(gpu, &cloud->centres, look, error) ||
        (size > 1 && !clear_keys(gpu, &cloud->discs, look, error)))
        return false;
    struct cloud_args args = {
        .vertices = vertices,
        .bounds = cloud->bounds.data,
        .camera = look->camera,
        .width = look->width,
        .height = look->height,
        .centres = cloud->centres.data,
        .discs = size > 1 ? cloud->discs.data : cloud->centres.data,
        .point_size = size,
        .colouring = look->colouring,
        .palette = cloud->palette.data,
        .shading = look->shading,
    };
    memcpy(args.background, look->background, sizeof args.background);
    return open_outputs(run, look, args.outputs, error) &&
           gpu_launch(gpu, &cloud_splat_kernel, &args, VERTEX_ROW,
                      howmany(vertices.count, VERTEX_ROW), error) &&
           (size == 1 ||
            gpu_launch(gpu, &cloud_widen_kernel, &args, look->width, look->height, error)) &&
           gpu_launch(gpu, &cloud_resolve_kernel, &args, look->width, look->height, error);
}

bool cloud_draw_image(struct cloud *cloud, const struct pass_run *run, const struct look *look,
                      struct image *image, struct error *error)
{
    struct vertices vertices = {.count = (int)image->meaning.vertex_count};
    return image_plane(image, ACCESS_READ, &vertices.plane, error) &&
           cloud_draw(cloud, run, look, vertices, image->meaning.vertex_colour, image->version,
                      error);
}

void cloud_release(struct cloud *cloud, struct gpu *gpu)
{
    gpu_buffer_free(gpu, &cloud->bounds);
    gpu_buffer_free(gpu, &cloud->palette);
    gpu_buffer_free(gpu, &cloud->centres);
    gpu_buffer_free(gpu, &cloud->discs);
}
