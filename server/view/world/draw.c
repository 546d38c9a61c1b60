/* Draws the layers over the backdrop, and fills the world's outputs. */
#include "base/memory.h"
#include "kernels/world/world_shade.h"
#include "view/world/layer_kinds.h"
#include "view/world/state.h"

static const struct shape formats[WORLD_OUTPUT_COUNT] = {
    [WORLD_COLOUR] = {.channels = 4, SAMPLE_U8},       [WORLD_DEPTH] = {.channels = 1, SAMPLE_F32},
    [WORLD_MASK] = {.channels = 1, SAMPLE_U8},         [WORLD_NORMAL] = {.channels = 3, SAMPLE_F32},
    [WORLD_BARYCENTRIC] = {.channels = 3, SAMPLE_F32},
};

static bool is_wanted(const struct pass_run *run, enum world_output output)
{
    return output == WORLD_COLOUR || run->wanted_outputs >> output & 1;
}

static bool wants_data_outputs(const struct pass_run *run)
{
    return run->wanted_outputs >> (WORLD_COLOUR + 1);
}

static bool open_plane(const struct world *world, const struct pass_run *run,
                       enum world_output output, struct plane *plane, struct error *error)
{
    if (!is_wanted(run, output))
        return true;
    struct shape shape = formats[output];
    shape.width = world->camera.width;
    shape.height = world->camera.height;
    if (!image_reserve(run->gpu, &run->outputs[output], shape, error))
        return false;
    run->outputs[output]->meaning = (struct meaning){
        .is_colour = output == WORLD_COLOUR || output == WORLD_BARYCENTRIC,
        .is_opaque = true,
        .has_range = output == WORLD_NORMAL,
        .range = {-1, 1},
    };
    return image_plane(run->outputs[output], ACCESS_WRITE, plane, error);
}

/* A float would hold an index exactly only up to 2^24. */
static bool open_indices(const struct world *world, const struct pass_run *run,
                         enum world_output output, struct raster *raster, struct error *error)
{
    if (!is_wanted(run, output))
        return true;
    *raster = (struct raster){NULL, ELEMENT_I32, world->camera.width, world->camera.height, 1};
    return image_write_raster(run->gpu, &run->outputs[output], raster, error);
}

bool world_view_depth(struct world *world, const struct frame *frame, struct shape picture,
                      struct backdrop *backdrop, struct error *error)
{
    const struct item *item = frame_find_role(frame, ITEM_DEPTH);
    const struct array *depth = item ? item->array : NULL;
    world->has_unfit_depth =
        depth && (depth->rank != 2 || depth->residence == ARRAY_UNREAD ||
                  element_is_complex(depth->element) || depth->axes[0].size != picture.height ||
                  depth->axes[1].size != picture.width);
    backdrop->picture.shape = picture;
    return device_array_view(&world->picture_depths, world->gpu,
                             world->has_unfit_depth ? NULL : depth, &backdrop->depths, error);
}

/* A picture that is drawn into cannot be ranged by the display, so floats run from 0 to 1 unless
 * their source says otherwise. */
static bool open_backdrop(struct world *world, const struct pass_run *run,
                          struct backdrop *backdrop, struct error *error)
{
    const double *background = run->values[world->first_param + WORLD_BACKGROUND].number;
    *backdrop = (struct backdrop){
        {(float)background[0], (float)background[1], (float)background[2]}, .gain = 1};
    struct image *picture = world->picture;
    if (!picture)
        return true;
    const struct meaning *meaning = &picture->meaning;
    double span = meaning->range[1] - meaning->range[0];
    if (meaning->has_range && span != 0) {
        backdrop->gain = (float)(sample_scale(picture->shape.type) / span);
        backdrop->offset = (float)(-meaning->range[0] / span);
    }
    return world_view_depth(world, run->frame, picture->shape, backdrop, error) &&
           image_plane(picture, ACCESS_READ, &backdrop->picture, error);
}

static bool draw_kinds(struct world *world, struct canvas *canvas, bool are_translucent,
                       struct error *error)
{
    const struct layer_kind *kind;
    for (int i = 0; (kind = layer_kind_at(i)); i++) {
        struct layer *layers[WORLD_MAX_LAYERS];
        int count = layer_list_select(&world->layers, kind, layers);
        if (kind->is_translucent == are_translucent && count > 0 &&
            !kind->draw(layers, count, canvas, error))
            return false;
    }
    return true;
}

bool world_draw_keys(struct world *world, struct canvas *canvas, struct error *error)
{
    canvas->visibility = &world->visibility;
    visibility_begin(&world->visibility, &canvas->camera);
    world->has_keys = draw_kinds(world, canvas, false, error);
    return world->has_keys;
}

static bool has_prepared(const struct world *world, bool must_be_translucent)
{
    for (int i = 0; i < world->layers.count; i++) {
        const struct listed_layer *listed = &world->layers.items[i];
        if (listed->is_prepared && (listed->layer->kind->is_translucent || !must_be_translucent))
            return true;
    }
    return false;
}

static bool reserve_depths(struct world *world, const struct pass_run *run, float **depths,
                           struct error *error)
{
    if (!wants_data_outputs(run) && !has_prepared(world, true))
        return true;
    size_t size = (size_t)world->camera.width * world->camera.height * sizeof(float);
    bool ok = gpu_buffer_reserve(world->gpu, &world->depths, size, ON_DEVICE, error);
    *depths = world->depths.data;
    return ok;
}

static bool fill_data_outputs(const struct world *world, const struct pass_run *run,
                              const struct world_shade_args *shaded, struct error *error)
{
    struct world_measure_args args = {shaded->world, shaded->depth};
    return !wants_data_outputs(run) ||
           (open_plane(world, run, WORLD_DEPTH, &args.depth, error) &&
            open_plane(world, run, WORLD_MASK, &args.mask, error) &&
            open_plane(world, run, WORLD_NORMAL, &args.normal, error) &&
            open_plane(world, run, WORLD_BARYCENTRIC, &args.barycentric, error) &&
            open_indices(world, run, WORLD_INDEX, &args.index, error) &&
            open_indices(world, run, WORLD_FACE, &args.face, error) &&
            gpu_launch(run->gpu, &world_measure_kernel, &args, world->camera.width,
                       world->camera.height, error));
}

/* With nothing to draw into it, a picture keeps its true values, and costs no kernel. */
static bool pass_picture_on(struct world *world, const struct pass_run *run, struct error *error)
{
    struct image *picture = world->picture, **output = &run->outputs[WORLD_COLOUR];
    if (*output && (*output)->version == world->shared_output &&
        picture->version == world->shared_input)
        return true;
    if (!image_share(output, picture, error))
        return false;
    world->shared_input = picture->version;
    world->shared_output = (*output)->version;
    return true;
}

/* The quickest kernel that can shade what was drawn. */
static const struct kernel *choose_shading(const struct world *world,
                                           const struct world_shade_args *args)
{
    if (world->picture || args->world.keys.faces)
        return &world_shade_kernel;
    if (!args->world.keys.points)
        return &world_clear_kernel;
    return args->depth ? &world_shade_kernel : &world_shade_points_kernel;
}

static bool compose(struct world *world, const struct pass_run *run, struct canvas *canvas,
                    struct error *error)
{
    struct world_shade_args args = {0};
    if (!visibility_describe(&world->visibility, run->gpu, &args.world, error) ||
        !open_backdrop(world, run, &args.backdrop, error) ||
        !open_plane(world, run, WORLD_COLOUR, &args.colour, error) ||
        !reserve_depths(world, run, &args.depth, error))
        return false;
    if (!gpu_launch(run->gpu, choose_shading(world, &args), &args, canvas->camera.width,
                    canvas->camera.height, error))
        return false;
    canvas->colour = args.colour;
    canvas->depth = args.depth;
    return draw_kinds(world, canvas, true, error) && fill_data_outputs(world, run, &args, error);
}

bool world_draw(struct world *world, const struct pass_run *run, enum world_change change,
                struct error *error)
{
    bool passes_on = world->picture && !has_prepared(world, false);
    if (passes_on)
        world->camera = camera_resize(&world->camera, world->picture->shape.width,
                                      world->picture->shape.height);
    struct canvas canvas = {run->gpu, world->camera, .change = change, .may_draft = run->may_draft};
    bool composes = !passes_on || wants_data_outputs(run);
    bool ok = world_draw_keys(world, &canvas, error) &&
              (!composes || compose(world, run, &canvas, error)) &&
              (!passes_on || pass_picture_on(world, run, error));
    world->pass->is_draft = canvas.is_draft;
    return ok;
}
