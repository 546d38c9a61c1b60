/* Sets up the rays that draw and probe volumes. Kernels work in floats, so a ray's points are
 * measured from the eye, and in units of the camera's reach. */
#include "base/memory.h"
#include "data/values.h"
#include "view/volume/volume.h"

static vec4 scaled(const double axis[3], double factor)
{
    return vec4_of((float)(axis[0] * factor), (float)(axis[1] * factor), (float)(axis[2] * factor),
                   0);
}

static void set_ray_fields(struct march_args *args, const struct camera *camera)
{
    struct linear_field spread = {.per_x = scaled(camera->axes[0], 1 / camera->focal[0]),
                                  .per_y = scaled(camera->axes[1], 1 / camera->focal[1])};
    spread.corner =
        -spread.per_x * (float)camera->centre[0] - spread.per_y * (float)camera->centre[1];
    *(camera->is_orthographic ? &args->origin : &args->direction) = spread;
    args->direction.corner += scaled(camera->axes[2], 1);
    args->near = (float)(camera->near / camera->reach);
}

static struct marched_volume marched_volume_of(const struct volume *volume,
                                               const struct camera *camera)
{
    const struct value *values = volume->layer.values;
    struct marched_volume marched = {
        .voxels = volume->contents.texture.voxels,
        .cells = volume->contents.cells,
        .levels = &((struct volume_state *)volume->contents.memory.data)->levels,
        .transfer = volume->transfer.data,
        .mode = (enum volume_mode)values[VOLUME_MODE].number[0],
        .surface_colour = scaled(values[VOLUME_COLOR].number, 1),
    };
    const struct voxel_grid *grid = &volume->grid;
    double rows[3][3];
    voxel_grid_invert(grid, rows);
    for (int i = 0; i < 3; i++) {
        double size = grid->size[i], eye = 0.5;
        for (int j = 0; j < 3; j++)
            eye += rows[i][j] * (camera->eye[j] - grid->position[j]);
        marched.offset[i] = (float)eye;
        marched.rows[i] = scaled(rows[i], camera->reach);
        marched.side =
            fmaxf(marched.side, (float)(voxel_grid_spacing(grid, i) * size / camera->reach));
        const double *clip = values[VOLUME_CLIP_X + i].number;
        bool runs_back = grid->steps[i][i] < 0;
        marched.low[i] = (float)(size * (runs_back ? 1 - clip[0] : clip[0]));
        marched.high[i] = (float)(size * (runs_back ? 1 - clip[1] : clip[1]));
    }
    return marched;
}

static struct march_args march_args_of(struct layer *const *layers, int count,
                                       const struct camera *camera)
{
    struct march_args args = {.count = MIN(count, MOST_VOLUMES)};
    set_ray_fields(&args, camera);
    for (int i = 0; i < args.count; i++)
        args.volumes[i] = marched_volume_of((struct volume *)layers[i], camera);
    return args;
}

/* Roughly, and if none is skipped. A cube covers about 1.3 times the square of its radius. */
static double count_samples(const struct volume *volume, const struct camera *camera)
{
    struct layer_bounds bounds = voxel_grid_bounds(&volume->grid);
    const int *size = volume->grid.size;
    double distance = 0, voxels = (double)size[0] * size[1] * size[2];
    for (int i = 0; i < 3; i++)
        distance = hypot(distance, (bounds.low[i] + bounds.high[i]) / 2 - camera->eye[i]);
    double radius =
        camera->focal[1] * bounds.radius / (camera->is_orthographic ? camera->reach : distance);
    return fmin(1.3 * radius * radius, (double)camera->width * camera->height) * cbrt(voxels);
}

bool volumes_draw(struct layer *const *layers, int count, struct canvas *canvas,
                  struct error *error)
{
    for (int i = MOST_VOLUMES; i < count; i++)
        text_print(layers[i]->notice, sizeof layers[i]->notice,
                   "at most %d volumes are drawn at once; hide another to see it", MOST_VOLUMES);
    for (int i = 1; i < count; i++) /* it may once have been the first */
        refinement_release(&((struct volume *)layers[i])->refinement, canvas->gpu);
    struct march_args march = march_args_of(layers, count, &canvas->camera);
    double samples = 0;
    for (int i = 0; i < march.count; i++)
        samples += count_samples((struct volume *)layers[i], &canvas->camera);
    return refinement_draw(&((struct volume *)layers[0])->refinement, &march, samples, canvas,
                           error);
}

bool volumes_probe(struct layer *const *layers, int count, const struct canvas *canvas, int x,
                   int y, struct layer_hit *hit, struct error *error)
{
    struct gpu *gpu = canvas->gpu;
    struct gpu_buffer *buffer = &((struct volume *)layers[0])->peak;
    if (!gpu_buffer_reserve(gpu, buffer, sizeof(struct ray_peak), ON_HOST, error))
        return false;
    struct ray_peak *peak = buffer->data;
    double reach = canvas->camera.reach;
    struct volume_pick_args args = {march_args_of(layers, count, &canvas->camera), x, y,
                                    (float)(hit->depth / reach), peak};
    if (!gpu_launch(gpu, &volume_pick_kernel, &args, 1, 1, error) || !gpu_wait(gpu, error))
        return false;
    if (peak->volume < 0)
        return true;
    const struct layer *layer = layers[peak->volume];
    json_decref(hit->answer);
    *hit = (struct layer_hit){layer, peak->depth * reach, json_object()};
    int64_t index[] = {peak->voxel[2], peak->voxel[1], peak->voxel[0]};
    return array_probe(gpu, layer->item->array, index, hit->answer, error);
}
