#include "view/world/geometry_bounds.h"

#include "base/memory.h"

static bool launch_over(struct gpu *gpu, const struct kernel *kernel,
                        const struct bounds_args *args, int count, struct error *error)
{
    return count == 0 ||
           gpu_launch(gpu, kernel, args, BOUNDS_LANES, howmany(count, BOUNDS_ROW), error);
}

bool geometry_bounds_measure(struct geometry_bounds *bounds, struct gpu *gpu,
                             const struct mesh *mesh, struct vertex_array values, int value_count,
                             struct error *error)
{
    if (!gpu_buffer_reserve(gpu, &bounds->state, sizeof(struct bounds_state), ON_DEVICE, error) ||
        !gpu_buffer_reserve(gpu, &bounds->on_host, sizeof(struct bounds), ON_HOST, error))
        return false;
    struct bounds_args args = {*mesh, values, value_count, bounds->state.data,
                               bounds->on_host.data};
    return gpu_buffer_fill(gpu, &bounds->state, 0, sizeof(struct bounds_state), error) &&
           gpu_launch(gpu, &bounds_sample_kernel, &args, BOUNDS_SAMPLES, 1, error) &&
           gpu_launch(gpu, &bounds_trim_kernel, &args, BOUNDS_SAMPLES, 3, error) &&
           launch_over(gpu, &bounds_find_box_kernel, &args, mesh->count, error) &&
           launch_over(gpu, &bounds_find_range_kernel, &args,
                       bounds_read_layer_values_along(&args) ? 0 : value_count, error) &&
           launch_over(gpu, &bounds_check_faces_kernel, &args,
                       mesh->corners.data ? mesh->face_count : 0, error) &&
           gpu_launch(gpu, &bounds_finish_kernel, &args, 1, 1, error);
}

const struct bounds *geometry_bounds_on_device(const struct geometry_bounds *bounds)
{
    return &((const struct bounds_state *)bounds->state.data)->found;
}

const struct bounds *geometry_bounds_on_host(const struct geometry_bounds *bounds)
{
    return bounds->on_host.data;
}

bool geometry_bounds_find_sphere(struct geometry_bounds *bounds, struct gpu *gpu,
                                 const struct mesh *mesh, struct layer_bounds *sphere,
                                 struct error *error)
{
    struct bounds_args args = {*mesh, .state = bounds->state.data, .on_host = bounds->on_host.data};
    if (!launch_over(gpu, &bounds_find_radius_kernel, &args, mesh->count, error) ||
        !gpu_launch(gpu, &bounds_finish_kernel, &args, 1, 1, error) || !gpu_wait(gpu, error))
        return false;
    memcpy(sphere->low, args.on_host->core_low, sizeof sphere->low);
    memcpy(sphere->high, args.on_host->core_high, sizeof sphere->high);
    sphere->radius = args.on_host->radius;
    return true;
}

void geometry_bounds_release(struct geometry_bounds *bounds, struct gpu *gpu)
{
    gpu_buffer_free(gpu, &bounds->state);
    gpu_buffer_free(gpu, &bounds->on_host);
}
