#include "base/memory.h"
#include "data/annotations.h"
#include "view/world/state.h"

/* Of the picture that a program's smaller one is stretched to. */
enum { LONGEST_CAMERA_SIDE = 8192 };

static const char *const output_names[] = {"depth",  "mask",        "index", "face",
                                           "normal", "barycentric", NULL};

static const json_t *answered_camera(const struct frame *frame)
{
    return frame ? json_object_get(frame->info, "camera") : NULL;
}

static bool has_bare_picture(const struct frame *frame)
{
    return frame_find_role(frame, ITEM_PICTURE) && !frame_find_role(frame, ITEM_DEPTH);
}

bool world_suits(const struct frame *frame)
{
    return frame && (!has_bare_picture(frame) || answered_camera(frame));
}

struct world *world_open(struct pass *pass, struct gpu *gpu, const char *own_layer,
                         struct error *error)
{
    static const struct param background = {"background", "Background", PARAM_COLOR,
                                            .initial.number = {0, 0, 0, 1}};
    int first_param = pass->params.count;
    if (!param_list_add(&pass->params, camera_params, CAMERA_PARAM_COUNT, error) ||
        !param_list_add(&pass->params, &background, 1, error))
        return NULL;
    pass->extra_outputs = output_names;
    pass->uses |= USES_VIEW;
    struct world *world = NEW(struct world);
    world->pass = pass;
    world->gpu = gpu;
    world->first_param = first_param;
    world->first_notice = json_array_size(pass->notices);
    world->own_layer = own_layer;
    return world;
}

/* Without a depth there is no telling what a picture hides, so it is shown with no layers. */
static void update_layers(struct world *world, const struct pass_run *run)
{
    struct layer_settings settings = {run->named, world->own_layer, run->prefix ? run->prefix : ""};
    world->pass->has_new_params |= layer_list_update(
        &world->layers, world->gpu, has_bare_picture(run->frame) ? NULL : run->frame, settings,
        &world->pass->layer_params);
}

static double aspect_of(const struct pass_run *run)
{
    return (double)run->view_width / run->view_height;
}

void world_fit_params(struct world *world, const struct pass_run *run, struct param *params)
{
    const struct value *values = run->values + world->first_param;
    params += world->first_param;
    params[CAMERA_TARGET].initial = framing_target(&world->framing);
    params[CAMERA_SCALE].initial = framing_scale(&world->framing, aspect_of(run));
    params[CAMERA_UP_VECTOR].is_hidden = values[CAMERA_UP].number[0] != CAMERA_UP_CUSTOM;
    params[CAMERA_ORTHOGRAPHIC].is_hidden = answered_camera(run->frame);
    params[WORLD_BACKGROUND].is_hidden = frame_find_role(run->frame, ITEM_PICTURE);
    update_layers(world, run);
    if (world->layers.count > 0)
        params[CAMERA_UP].initial.number[0] = world->layers.items[0].layer->usual_up;
}

/* The first data is framed, unless a program has a camera of its own in mind. */
static bool fit_camera_if_due(struct world *world, const struct pass_run *run, struct error *error)
{
    const struct value *values = run->values + world->first_param;
    bool is_due = framing_note_frame(&world->framing, &world->layers, run->frame, run->moment);
    if (!values[CAMERA_FIT].number[0] && (!is_due || answered_camera(run->frame)))
        return true;
    world->pass->has_new_params = true;
    return framing_fit(&world->framing, &world->layers, world->gpu, values[CAMERA_FOV].number[0],
                       error);
}

/* Layers in a program's picture are seen from where that was, wherever the viewer is by now. */
static struct camera choose_camera(const struct world *world, const struct pass_run *run)
{
    struct value values[CAMERA_PARAM_COUNT];
    memcpy(values, run->values + world->first_param, sizeof values);
    if (!values[CAMERA_TARGET].is_set)
        values[CAMERA_TARGET] = framing_target(&world->framing);
    if (!values[CAMERA_SCALE].is_set)
        values[CAMERA_SCALE] = framing_scale(&world->framing, aspect_of(run));
    if (!world->picture)
        return camera_place(values, run->view_width, run->view_height);
    struct shape shape = world->picture->shape;
    struct camera camera = camera_place(values, shape.width, shape.height);
    camera_read_json(&camera, answered_camera(run->frame));
    bool is_stretched = camera.width >= shape.width && camera.height >= shape.height &&
                        MAX(camera.width, camera.height) <= LONGEST_CAMERA_SIDE;
    return is_stretched ? camera : camera_resize(&camera, shape.width, shape.height);
}

static bool have_same_view(const struct camera *a, const struct camera *b)
{
    bool is_same = a->is_orthographic == b->is_orthographic && a->reach == b->reach &&
                   a->width == b->width && a->height == b->height;
    for (int i = 0; i < 2; i++)
        is_same &= a->focal[i] == b->focal[i] && a->centre[i] == b->centre[i];
    for (int i = 0; i < 3; i++)
        is_same &= a->eye[i] == b->eye[i] && a->axes[0][i] == b->axes[0][i] &&
                   a->axes[2][i] == b->axes[2][i];
    return is_same;
}

static uint64_t sum_versions(const struct frame *frame)
{
    uint64_t sum = 0;
    for (int i = 0; i < frame->count; i++)
        sum += frame->items[i]->version;
    return sum;
}

/* Notes what is about to be drawn. */
static enum world_change note_change(struct world *world, const struct pass_run *run)
{
    struct camera camera = choose_camera(world, run);
    uint64_t data_version = sum_versions(run->frame);
    world->has_moved = world->camera.width > 0 && !have_same_view(&camera, &world->chosen_camera);
    enum world_change change = world->has_moved                                 ? WORLD_STEERED
                               : data_version != world->data_version            ? WORLD_NEW_DATA
                               : world->layers.version != world->layers_version ? WORLD_STEERED
                                                                                : WORLD_UNCHANGED;
    world->camera = world->chosen_camera = camera;
    world->data_version = data_version;
    world->layers_version = world->layers.version;
    return change;
}

bool world_run(struct world *world, const struct pass_run *run, struct error *error)
{
    if (!world->has_run)
        world->data_version = 0; /* a run that failed has left nothing to go on from */
    world->has_run = false;
    update_layers(world, run);
    world->picture = frame_find_role(run->frame, ITEM_PICTURE) ? run->inputs[0] : NULL;
    world->has_unfit_depth = false;
    world->has_run = layer_list_prepare(&world->layers, world->gpu, error) &&
                     fit_camera_if_due(world, run, error) &&
                     world_draw(world, run, note_change(world, run), error);
    return world->has_run;
}

/* Whether there are bounds, and the camera sees none of them. */
static bool is_all_out_of_view(const struct world *world)
{
    bool has_bounds = false;
    for (size_t i = 0; i < json_array_size(world->description); i++) {
        double low[3], high[3];
        if (json_unpack(json_array_get(world->description, i), "{s{s[FFF] s[FFF]}}", "bounds",
                        "low", &low[0], &low[1], &low[2], "high", &high[0], &high[1],
                        &high[2]) != 0)
            continue;
        if (camera_may_see(&world->camera, low, high))
            return false;
        has_bounds = true;
    }
    return has_bounds;
}

static void give_notices(struct world *world)
{
    struct pass *pass = world->pass;
    while (json_array_size(pass->notices) > world->first_notice)
        json_array_remove(pass->notices, world->first_notice);
    for (int i = 0; i < world->layers.count; i++) {
        const struct layer *layer = world->layers.items[i].layer;
        if (layer->notice[0])
            pass_add_notice(pass, "Layer %s: %s", layer->name, layer->notice);
    }
    if (world->has_unfit_depth)
        pass_add_notice(pass,
                        "The depth is ignored: it must be as high and as wide as the picture.");
    if (world->is_out_of_view)
        pass_add_notice(pass, "The data is out of the camera's view. camera.fit brings it back.");
}

/* Whoever has just steered away from the data needs no telling. */
void world_finish(struct world *world)
{
    if (!world->has_run)
        return;
    json_decref(world->description);
    world->description = layer_list_describe(&world->layers);
    bool is_out_of_view = !world->picture && is_all_out_of_view(world);
    world->was_steered_away = is_out_of_view && (world->was_steered_away || world->has_moved);
    world->is_out_of_view = is_out_of_view && !world->was_steered_away;
    give_notices(world);
}

static json_t *describe_camera(const struct camera *camera)
{
    struct wire_camera wire = camera_to_wire(camera);
    json_t *json = camera_write_json(&wire);
    json_object_set_new(json, "reach", json_real(camera->reach));
    json_object_set_new(json, "orthographic", json_boolean(camera->is_orthographic));
    return json;
}

void world_annotate(const struct world *world, struct annotations *annotations)
{
    if (!world->description)
        return;
    annotations_add(annotations, "camera", describe_camera(&world->camera));
    annotations_add(annotations, "world", json_pack("{sO}", "layers", world->description));
}

void world_report(const struct world *world, json_t *stats)
{
    json_object_set_new(stats, "layers", json_deep_copy(world->description));
}

void world_trim(struct world *world)
{
    world->has_keys = false;
    layer_list_trim(&world->layers, world->gpu);
    visibility_release(&world->visibility, world->gpu);
    device_array_release(&world->picture_depths, world->gpu);
    gpu_buffer_free(world->gpu, &world->depths);
    gpu_buffer_free(world->gpu, &world->pick);
}

void world_close(struct world *world)
{
    if (!world)
        return;
    layer_list_release(&world->layers, world->gpu);
    world_trim(world);
    json_decref(world->description);
    free(world);
}
