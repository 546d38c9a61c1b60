#include "view/world/visibility.h"

#include "base/memory.h"
#include "kernels/world/face_raster.h"
#include "kernels/world/point_splat.h"

enum {
    MOST_SMOOTHED_PIXELS = 3840 * 2160, /* beyond which the samples would take too much memory */
    QUEUE_CAPACITY = 1 << 22,
    TRIANGLES_THAT_FILL_A_GPU = 1 << 16,
    WARP_COLUMNS = 8,
    WARP_ROWS = 4,
};

/* The pixels that one layer's faces may cover in a picture: a few seconds' work. */
#define GPU_BUDGET (1ull << 35)
#define CPU_BUDGET (1ull << 28)

static struct projection project(const struct camera *camera)
{
    struct projection projection = {
        .inverse_reach = 1 / camera->reach,
        .rounded_inverse = (float)(1 / camera->reach),
        .focal = {(float)camera->focal[0], (float)camera->focal[1]},
        .centre = {(float)camera->centre[0], (float)camera->centre[1]},
        .near = (float)(camera->near / camera->reach),
        .is_orthographic = camera->is_orthographic,
        .width = camera->width,
        .height = camera->height,
    };
    for (int i = 0; i < 3; i++) {
        double origin = camera->eye[i] + camera->reach * camera->axes[2][i];
        projection.origin[i] = origin;
        projection.rounded_origin[i] = (float)origin;
        projection.rounding[i] = (float)((projection.rounded_origin[i] - origin) / camera->reach);
        for (int axis = 0; axis < 3; axis++)
            projection.axes[axis][i] = (float)camera->axes[axis][i];
    }
    return projection;
}

void visibility_begin(struct visibility *visibility, const struct camera *camera)
{
    visibility->projection = project(camera);
    visibility->keys = (struct keys){.samples = 1};
    visibility->layer_count = 0;
    visibility->next_number = 0;
}

static bool add_layer(struct visibility *visibility, struct visible_layer layer,
                      struct drawn_layer *drawn, int count, struct error *error)
{
    if (visibility->next_number + count >= UINT32_MAX)
        return FAIL(error, ERROR_LIMIT,
                    "the layers have more than %u points and faces between them; hide some",
                    UINT32_MAX - 1);
    drawn->first_number = (unsigned)visibility->next_number;
    visibility->next_number += count;
    layer.drawn = drawn;
    visibility->layers[visibility->layer_count++] = layer;
    return true;
}

static unsigned long long *clear_keys(const struct canvas *canvas, struct gpu_buffer *buffer,
                                      int samples, struct error *error)
{
    size_t size = (size_t)canvas->camera.width * canvas->camera.height * samples * sizeof NO_KEY;
    bool ok = gpu_buffer_reserve(canvas->gpu, buffer, size, ON_DEVICE, error) &&
              gpu_buffer_fill(canvas->gpu, buffer, 0xff, size, error);
    return ok ? buffer->data : NULL;
}

bool visibility_draw_points(struct canvas *canvas, struct visible_layer layer,
                            struct drawn_layer *drawn, int size, struct error *error)
{
    struct visibility *visibility = canvas->visibility;
    struct keys *keys = &visibility->keys;
    if (!add_layer(visibility, layer, drawn, drawn->mesh.count, error) ||
        (!keys->points && !(keys->points = clear_keys(canvas, &visibility->point_keys, 1, error))))
        return false;
    struct point_args args = {drawn->mesh,
                              visibility->projection,
                              drawn->first_number,
                              size,
                              size == 1 ? keys->points
                                        : clear_keys(canvas, &visibility->centres, 1, error),
                              keys->points};
    return args.centres &&
           gpu_launch(canvas->gpu, &point_splat_kernel, &args, VERTEX_ROW,
                      howmany(drawn->mesh.count, VERTEX_ROW), error) &&
           (size == 1 || gpu_launch(canvas->gpu, &point_widen_kernel, &args, canvas->camera.width,
                                    canvas->camera.height, error));
}

/* The CPU does without smooth edges while the camera moves. */
static bool begin_faces(struct canvas *canvas, bool is_on_cpu, struct error *error)
{
    struct keys *keys = &canvas->visibility->keys;
    bool is_smooth = canvas->camera.width * canvas->camera.height <= MOST_SMOOTHED_PIXELS;
    if (is_smooth && is_on_cpu && canvas->may_draft && canvas->change == WORLD_STEERED) {
        is_smooth = false;
        canvas->is_draft = true;
    }
    keys->samples = is_smooth ? SMOOTH_SAMPLES : 1;
    keys->faces = clear_keys(canvas, &canvas->visibility->face_keys, keys->samples, error);
    return keys->faces;
}

bool visibility_draw_faces(struct canvas *canvas, struct visible_layer layer,
                           struct drawn_layer *drawn, float line_width, int *is_over_budget,
                           struct error *error)
{
    struct gpu *gpu = canvas->gpu;
    struct visibility *visibility = canvas->visibility;
    bool is_on_cpu = gpu_info(gpu)->backend != BACKEND_CUDA;
    int count = mesh_triangle_count(&drawn->mesh), capacity = MIN(count, QUEUE_CAPACITY);
    size_t queue_bytes = sizeof(struct face_queues) + (size_t)QUEUE_COUNT * capacity * sizeof(int);
    if (!add_layer(visibility, layer, drawn, drawn->mesh.face_count, error) ||
        (!visibility->keys.faces && !begin_faces(canvas, is_on_cpu, error)) ||
        !gpu_buffer_reserve(gpu, &visibility->queues, queue_bytes, ON_DEVICE, error) ||
        !gpu_buffer_fill(gpu, &visibility->queues, 0, sizeof(struct face_queues), error))
        return false;
    struct face_args args = {
        .mesh = drawn->mesh,
        .projection = visibility->projection,
        .keys = visibility->keys,
        .first_number = drawn->first_number,
        .line_width = line_width,
        .queues = visibility->queues.data,
        .capacity = capacity,
        .budget = is_on_cpu ? CPU_BUDGET : GPU_BUDGET,
        .is_over_budget = is_over_budget,
        .draws_thin_alone = !is_on_cpu && count >= TRIANGLES_THAT_FILL_A_GPU,
        .lane_columns = is_on_cpu ? 1 : WARP_COLUMNS,
        .lane_rows = is_on_cpu ? 1 : WARP_ROWS,
    };
    *is_over_budget = false;
    return gpu_launch(gpu, &face_draw_small_kernel, &args, MIN(count, VERTEX_ROW),
                      howmany(count, VERTEX_ROW), error) &&
           gpu_launch(gpu, &face_draw_queued_kernel, &args, args.lane_columns * args.lane_rows,
                      FACE_WORKERS, error);
}

/* Returns whether it differs from what the device has. Padding can only make it seem to. */
static bool gather_table(struct visibility *visibility)
{
    int count = visibility->layer_count;
    bool differs = count != visibility->table_count;
    if (differs)
        visibility->table_on_host =
            memory_resize(visibility->table_on_host, count + 1, sizeof(struct drawn_layer));
    for (int i = 0; i < count; i++) {
        char *entry = (char *)&visibility->table_on_host[i];
        const char *drawn = (const char *)visibility->layers[i].drawn;
        differs = differs || memcmp(entry, drawn, sizeof(struct drawn_layer)) != 0;
        memcpy(entry, drawn, sizeof(struct drawn_layer));
    }
    visibility->table_count = count;
    return differs;
}

bool visibility_describe(struct visibility *visibility, struct gpu *gpu, struct drawn_world *world,
                         struct error *error)
{
    size_t size = visibility->layer_count * sizeof(struct drawn_layer);
    if (gather_table(visibility) && size > 0 &&
        (!gpu_buffer_reserve(gpu, &visibility->table, size, ON_DEVICE, error) ||
         !gpu_buffer_write(gpu, &visibility->table, visibility->table_on_host, size, error))) {
        visibility->table_count = 0;
        return false;
    }
    *world = (struct drawn_world){visibility->projection, visibility->keys, visibility->table.data,
                                  visibility->layer_count};
    return true;
}

void visibility_release(struct visibility *visibility, struct gpu *gpu)
{
    gpu_buffer_free(gpu, &visibility->point_keys);
    gpu_buffer_free(gpu, &visibility->face_keys);
    gpu_buffer_free(gpu, &visibility->centres);
    gpu_buffer_free(gpu, &visibility->queues);
    gpu_buffer_free(gpu, &visibility->table);
    free(visibility->table_on_host);
    *visibility = (struct visibility){0};
}
