#include "passes/slicer/plane.h"

#include "base/memory.h"
#include "data/values.h"
#include "gpu/host_launch.h"
#include "kernels/slice/arrange.h"
#include "passes/slicer/projection.h"

enum { SAMPLE_SIDE = 128 };

/* Where the picture's samples lie in an array whose other axes have been reduced. */
static struct arrange_args find_samples(const struct array *reduced, const struct slicing *slicing)
{
    struct arrange_args args = {
        .element = reduced->element,
        .from = reduced->data,
        .is_swapped = reduced->is_swapped && element_bytes(reduced->element) > 1,
        .width = slicing->tiles.width,
        .height = slicing->tiles.height,
        .channels = slicing->channels,
        .tiles = slicing->tiles.count,
        .columns = slicing->tiles.columns,
    };
    for (int i = 0; i < reduced->rank; i++) {
        const struct sliced_axis *axis = &slicing->slice.axes[i];
        long long stride = reduced->axes[i].stride;
        if (axis->is_reversed && (axis->role == ROLE_ROWS || axis->role == ROLE_COLUMNS)) {
            args.from += (axis->size - 1) * stride;
            stride = -stride;
        }
        if (axis->role == ROLE_ROWS)
            args.row_stride = stride;
        else if (axis->role == ROLE_COLUMNS)
            args.column_stride = stride;
        else if (axis->role == ROLE_TILED)
            args.tile_axes[args.tile_rank++] = (struct tile_axis){axis->size, stride};
        else if (axis->role == ROLE_CHANNELS)
            for (int c = 0; c < args.channels; c++)
                args.channel_offsets[c] = slicing->channel_indices[c] * stride;
    }
    return args;
}

/* The picture's type and size, with no place yet. */
static struct raster picture_of(const struct arrange_args *args)
{
    return (struct raster){.element = args->element,
                           .width = args->columns * args->width,
                           .height = howmany(args->tiles, args->columns) * args->height,
                           .channels = args->channels};
}

/* Whether the samples are a raster as they lie, with few enough gaps to read and copy quickly. */
static bool find_raster(const struct arrange_args *args, struct raster *raster)
{
    const long long *offsets = args->channel_offsets;
    *raster = picture_of(args);
    raster->data = (uint8_t *)args->from + offsets[0];
    raster->row_stride = args->row_stride;
    raster->column_stride = args->column_stride;
    raster->channel_stride = args->channels > 1 ? offsets[1] - offsets[0] : 0;
    for (int c = 0; c < args->channels; c++)
        if (offsets[c] != offsets[0] + c * raster->channel_stride)
            return false;
    long long bytes = element_bytes(args->element);
    long long row_reach = (args->width - 1) * llabs(raster->column_stride);
    long long reach = row_reach + (args->height - 1) * llabs(raster->row_stride) +
                      (args->channels - 1) * llabs(raster->channel_stride);
    long long row_bytes = bytes * args->width * args->channels;
    uint64_t places = (uintptr_t)raster->data | raster->row_stride | raster->column_stride |
                      raster->channel_stride;
    return args->tiles == 1 && !args->is_swapped &&
           places % element_bytes(element_part(args->element)) == 0 && row_reach <= 2 * row_bytes &&
           reach <= 2 * row_bytes * args->height;
}

static void aim_at(struct arrange_args *args, const struct raster *to)
{
    args->to = to->data;
    args->to_row_stride = to->row_stride;
    args->to_column_stride = to->column_stride;
    args->to_channel_stride = to->channel_stride;
}

static struct raster raster_of(const struct array *plane)
{
    const struct axis *axes = plane->axes;
    return (struct raster){.data = (uint8_t *)plane->data,
                           .element = plane->element,
                           .width = (int)axes[PLANE_COLUMNS].size,
                           .height = (int)axes[PLANE_ROWS].size,
                           .channels = (int)axes[PLANE_CHANNELS].size,
                           .row_stride = axes[PLANE_ROWS].stride,
                           .column_stride = axes[PLANE_COLUMNS].stride,
                           .channel_stride = axes[PLANE_CHANNELS].stride};
}

static bool create_plane(struct array *plane, struct raster size, struct error *error)
{
    return array_create(plane, size.element, PLANE_RANK,
                        (int64_t[]){size.height, size.width, size.channels}, error);
}

bool plane_from_host(const struct array *reduced, const struct slicing *slicing,
                     struct array *plane, struct error *error)
{
    struct arrange_args args = find_samples(reduced, slicing);
    struct raster raster;
    if (find_raster(&args, &raster))
        return array_from_raster(plane, &raster, reduced->memory, error);
    if (!create_plane(plane, raster, error))
        return false;
    raster = raster_of(plane);
    aim_at(&args, &raster);
    launch_on_host(&arrange_kernel, &args, raster.width, raster.height);
    return true;
}

bool plane_upload(struct gpu *gpu, const struct array *plane, struct image **slot,
                  struct error *error)
{
    struct raster raster = raster_of(plane);
    return image_upload_raster(gpu, slot, &raster, plane->memory, error);
}

/* The last axis goes first, as on the host. */
static bool project_on_device(struct gpu *gpu, struct array *array, const struct slicing *slicing,
                              struct device_scratch *scratch, struct error *error)
{
    struct missing missing = slicing->missing;
    for (int i = array->rank - 1, count = 0; i >= 0; i--) {
        enum axis_role role = slicing->slice.axes[i].role;
        if (!role_is_projection(role))
            continue;
        struct projection projection = {.axis = i,
                                        .role = role,
                                        .missing = missing,
                                        .gpu = gpu,
                                        .buffer = &scratch->buffers[count++ % 2],
                                        .pieces = &scratch->buffers[2]};
        if (!projection_add(&projection, array, error))
            return false;
        projection_finish(&projection, array);
        missing = projection_missing(role, missing);
    }
    return true;
}

static bool arrange_on_device(struct gpu *gpu, const struct array *reduced,
                              const struct slicing *slicing, struct image **slot,
                              struct error *error)
{
    struct arrange_args args = find_samples(reduced, slicing);
    struct raster raster;
    if (find_raster(&args, &raster) && !slicing_projects(slicing)) /* scratch is written again */
        return image_set_raster(gpu, slot, &raster, reduced->memory, error);
    if (!image_write_raster(gpu, slot, &raster, error))
        return false;
    aim_at(&args, &raster);
    return gpu_launch(gpu, &arrange_kernel, &args, raster.width, raster.height, error);
}

bool plane_from_device(struct gpu *gpu, const struct array *array, const struct slicing *slicing,
                       struct device_scratch *scratch, struct image **slot, struct error *error)
{
    struct box box = slicing_box(slicing);
    struct array reduced = array_ref(array);
    array_crop(&reduced, &box);
    bool ok = project_on_device(gpu, &reduced, slicing, scratch, error) &&
              arrange_on_device(gpu, &reduced, slicing, slot, error);
    array_release(&reduced);
    return ok;
}

static void thin_out(int *size, long long *stride)
{
    int step = howmany(*size, SAMPLE_SIDE);
    *size = howmany(*size, step);
    *stride *= step;
}

bool plane_sample_device(struct gpu *gpu, const struct array *array, const struct slicing *slicing,
                         struct array *sample, struct error *error)
{
    struct box box = slicing_box(slicing);
    struct array cropped = *array;
    array_crop(&cropped, &box);
    struct arrange_args args = find_samples(&cropped, slicing);
    args.tiles = args.columns = 1;
    thin_out(&args.width, &args.column_stride);
    thin_out(&args.height, &args.row_stride);
    if (!create_plane(sample, picture_of(&args), error))
        return false;
    struct gpu_buffer pinned = {0};
    struct raster raster = raster_of(sample);
    bool ok = gpu_buffer_reserve(gpu, &pinned, array_bytes(sample), ON_HOST, error);
    raster.data = pinned.data;
    aim_at(&args, &raster);
    ok = ok && gpu_launch(gpu, &arrange_kernel, &args, raster.width, raster.height, error) &&
         gpu_wait(gpu, error);
    if (ok)
        memcpy(sample->memory->data, pinned.data, array_bytes(sample));
    else
        array_release(sample);
    gpu_buffer_free(gpu, &pinned);
    return ok;
}

void device_scratch_free(struct device_scratch *scratch, struct gpu *gpu)
{
    for (int i = 0; i < COUNT_OF(scratch->buffers); i++)
        if (scratch->buffers[i].data)
            gpu_buffer_free(gpu, &scratch->buffers[i]);
}
