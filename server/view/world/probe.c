/* What lies under the cursor in the world. */
#include "data/values.h"
#include "kernels/world/world_shade.h"
#include "view/world/layer_kinds.h"
#include "view/world/state.h"

static json_t *write_number(double number, bool is_whole)
{
    return is_whole && number == floor(number) && fabs(number) <= 0x1p53
               ? json_integer((json_int_t)number)
               : element_to_json((const uint8_t *)&number, ELEMENT_F64);
}

static json_t *write_numbers(const double *numbers, int count, bool is_whole)
{
    json_t *array = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(array, write_number(numbers[i], is_whole));
    return array;
}

static void describe_pick(const struct visible_layer *visible, const struct world_pick *pick,
                          json_t *answer)
{
    const struct drawn_layer *drawn = visible->drawn;
    json_object_set_new(answer, "position", write_numbers(pick->position, 3, false));
    json_object_set_new(answer, "index", json_integer(pick->index));
    if (drawn->mesh.corner_count == 3)
        json_object_set_new(answer, "face", json_integer(pick->face));
    if (drawn->colouring == COLOUR_PLAIN)
        return;
    bool is_whole = drawn->paint.data && element_is_integer(drawn->paint.element);
    json_object_set_new(answer, "property", json_string(visible->property));
    json_object_set_new(
        answer, "value",
        write_numbers(pick->values, drawn->colouring == COLOUR_AS_GIVEN ? 3 : 1, is_whole));
}

/* Preparing the layers again refreshes their views of arrays, which may have moved. The keys of the
 * last picture will do, unless they were freed, or name a layer that can no longer be read. */
static bool prepare_for_probe(struct world *world, struct error *error)
{
    if (!layer_list_prepare(&world->layers, world->gpu, error))
        return false;
    for (int i = 0; i < world->layers.count; i++)
        world->has_keys &= world->layers.items[i].is_prepared == world->layers.items[i].is_visible;
    return world->has_keys ||
           world_draw_keys(world, &(struct canvas){world->gpu, world->camera}, error);
}

static bool probe_opaque(struct world *world, const struct frame *frame, int x, int y,
                         struct layer_hit *hit, struct error *error)
{
    struct gpu *gpu = world->gpu;
    struct world_pick_args args = {.x = x, .y = y};
    if (!prepare_for_probe(world, error) ||
        !visibility_describe(&world->visibility, gpu, &args.world, error) ||
        (world->picture &&
         !world_view_depth(world, frame, world->picture->shape, &args.backdrop, error)) ||
        !gpu_buffer_reserve(gpu, &world->pick, sizeof(struct world_pick), ON_HOST, error))
        return false;
    const struct world_pick *pick = args.pick = world->pick.data;
    if (!gpu_launch(gpu, &world_pick_kernel, &args, 1, 1, error) || !gpu_wait(gpu, error))
        return false;
    hit->depth = pick->depth;
    if (pick->layer >= 0) {
        hit->layer = world->visibility.layers[pick->layer].layer;
        describe_pick(&world->visibility.layers[pick->layer], pick, hit->answer);
    }
    return true;
}

static bool probe_translucent(struct world *world, int x, int y, struct layer_hit *hit,
                              struct error *error)
{
    const struct canvas canvas = {world->gpu, world->camera};
    const struct layer_kind *kind;
    for (int i = 0; (kind = layer_kind_at(i)); i++) {
        struct layer *layers[WORLD_MAX_LAYERS];
        int count = layer_list_select(&world->layers, kind, layers);
        if (kind->is_translucent && count > 0 &&
            !kind->probe(layers, count, &canvas, x, y, hit, error))
            return false;
    }
    return true;
}

/* The world's own pixel is only a colour of 8 bits, so the value is the layer's or the picture's.
 */
static bool read_backdrop(struct world *world, const struct layer_hit *hit, int x, int y,
                          json_t *answer, struct error *error)
{
    json_object_clear(answer);
    json_object_set_new(answer, "value", json_null());
    if (hit->layer || !world->picture)
        return true;
    struct shape shape = world->picture->shape;
    return image_probe(world->gpu, world->picture,
                       backdrop_place(x, world->camera.width, shape.width),
                       backdrop_place(y, world->camera.height, shape.height), answer, error);
}

static void answer_with(const struct world *world, const struct layer_hit *hit, int x, int y,
                        json_t *answer)
{
    json_object_set_new(answer, "layer", hit->layer ? json_string(hit->layer->name) : json_null());
    if (!isfinite(hit->depth))
        return;
    double position[3];
    camera_unproject(&world->camera, x + 0.5, y + 0.5, hit->depth, position);
    json_object_set_new(answer, "position", write_numbers(position, 3, false));
    json_object_set_new(answer, "depth", json_real(hit->depth));
    json_object_update(answer, hit->answer);
}

bool world_probe(struct world *world, const struct frame *frame, int x, int y, json_t *answer,
                 struct error *error)
{
    if (!world->has_run || x < 0 || x >= world->camera.width || y < 0 ||
        y >= world->camera.height || !layer_list_find_items(&world->layers, frame))
        return true;
    struct layer_hit hit = {.depth = INFINITY, .answer = json_object()};
    bool ok = probe_opaque(world, frame, x, y, &hit, error) &&
              probe_translucent(world, x, y, &hit, error) &&
              read_backdrop(world, &hit, x, y, answer, error);
    if (ok)
        answer_with(world, &hit, x, y, answer);
    json_decref(hit.answer);
    return ok;
}
