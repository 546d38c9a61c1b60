#include "stream/renderer.h"

#include <string.h>

#include "base/clock.h"
#include "base/memory.h"
#include "passes/slicer.h"

/* A viewer that asks for no size gets the data's own, up to this. */
enum { LONGEST_DEFAULT_SIDE = 4096 };

void renderer_forget(struct renderer *renderer)
{
    renderer->live = renderer->data = renderer->picture.image = NULL;
    renderer->picture_version = 0;
}

static struct chain_job make_chain_job(const struct renderer *renderer)
{
    const struct settings *settings = &renderer->settings;
    return (struct chain_job){
        .gpu = renderer->gpu,
        .moment = &renderer->clock.moment,
        .drag = settings->input.has_loaded_drag ? settings->input.loaded_drag : NULL,
        .values = settings->values,
        .named = settings->named,
        .changed_in = settings->changed_in,
        .common_version = settings->common_version,
        .view_width = settings->view_width,
        .view_height = settings->view_height,
        .stored_index = renderer->history.held_in_source - 1,
    };
}

struct chain *renderer_replace_chain(struct renderer *renderer, struct chain *chain)
{
    struct chain *old = renderer->chain;
    struct chain_job job = make_chain_job(renderer);
    renderer_forget(renderer);
    renderer->chain = chain;
    renderer->clock.has_feedback = chain_has_feedback(chain);
    image_history_hold(&renderer->history.images, -1); /* or the edit would not be seen */
    chain_survey(chain, &job);
    return old;
}

void renderer_start(struct renderer *renderer, struct render_options options)
{
    renderer_forget(renderer);
    unsigned missed = options.repeats ? renderer->job.changed : 0;
    renderer->job = make_chain_job(renderer);
    renderer->settings.is_paused |= history_holds_frame(&renderer->history);
    renderer->job.changed =
        missed | frame_clock_tick(&renderer->clock, &renderer->settings, clock_now());
    const struct moment *moment = &renderer->clock.moment;
    renderer->history.clock = (struct clock_reading){moment->time, moment->index};
    history_ask(&renderer->history, renderer->settings.seek);
    renderer->job.takes_news = options.takes_news;
    renderer->job.is_offline = renderer->clock.is_fixed;
    renderer->clock.moment.seen_at = renderer->seen_at;
    renderer->job.may_draft = options.may_draft;
    renderer->job.is_timed = options.reports;
    renderer->picture.revision = renderer->settings.revision;
}

static bool ask_for(struct chain *chain, struct wire output)
{
    if (output.node < 0)
        return false;
    const struct node *node = &chain->nodes[output.node];
    unsigned bit = 1u << output.output;
    node->instance->asked_outputs |= bit;
    return !(node->wanted_outputs & bit);
}

bool renderer_ask_for(struct renderer *renderer, const char *output)
{
    struct wire wire;
    struct error unknown;
    return chain_find_output(renderer->chain, output, &wire, &unknown) &&
           ask_for(renderer->chain, chain_route(renderer->chain, wire));
}

static struct image *image_at(const struct chain *chain, struct wire wire, struct error *error)
{
    struct image *image =
        wire.node < 0 ? NULL : chain->nodes[wire.node].instance->outputs[wire.output];
    if (!image)
        error_set(error, ERROR_NOT_FOUND, "that pass makes no image of this data");
    return image;
}

enum readiness renderer_run(struct renderer *renderer, struct error *error)
{
    struct chain *chain = renderer->chain;
    renderer->job.stored_index = history_choose_in_source(&renderer->history, chain);
    enum readiness readiness = chain_read_source(chain, &renderer->job, error);
    if (readiness != CHAIN_READY)
        return readiness;
    if (!history_choose_frame(&renderer->history, chain))
        return CHAIN_WAITING;
    readiness = chain_prepare(chain, &renderer->job, error);
    if (readiness != CHAIN_READY)
        return readiness;
    renderer->picture.rendered_at = clock_wall();
    renderer->viewed = chain_viewed(chain, renderer->settings.values);
    ask_for(chain, renderer->viewed);
    if (chain_run(chain, &renderer->job, error))
        renderer->live = image_at(chain, renderer->viewed, error);
    return renderer->live ? CHAIN_READY : CHAIN_FAILED;
}

/* Padding can only make two equal meanings seem to differ. */
static bool are_alike(const struct image *a, const struct image *b)
{
    return a->element == b->element && a->true_channels == b->true_channels &&
           !a->palette == !b->palette && shape_equal(a->shape, b->shape) &&
           memcmp((const char *)&a->meaning, (const char *)&b->meaning, sizeof a->meaning) == 0;
}

static void fit_display(struct renderer *renderer)
{
    if (renderer->fitted_version == renderer->settings.display_version &&
        renderer->fitted_overlays == renderer->overlays.kinds &&
        are_alike(&renderer->fitted_data, renderer->data))
        return;
    renderer->fitted_version = renderer->settings.display_version;
    renderer->fitted_overlays = renderer->overlays.kinds;
    memcpy(&renderer->fitted_data, renderer->data, sizeof renderer->fitted_data);

    struct param params[DISPLAY_PARAM_COUNT];
    memcpy(params, display_params, sizeof params);
    display_fit_params(renderer->data, renderer->settings.display, params);
    overlays_fit_params(&renderer->overlays, renderer->settings.display, params);
    renderer->has_new_display_params |=
        param_list_update(&renderer->display_params, params, DISPLAY_PARAM_COUNT);
    for (int i = 0; i < DISPLAY_PARAM_COUNT; i++)
        renderer->display_values[i] =
            param_fit_value(&display_params[i], &params[i], &renderer->settings.display[i]);
}

static bool take_overlays(struct renderer *renderer, struct error *error)
{
    const struct chain *chain = renderer->chain;
    const struct node *slicer = chain_slicer(chain);
    struct sliced_frame sliced = {
        chain_source_frame(chain, slicer ? (int)(slicer - chain->nodes) : 0)};
    /* A slice's overlays have no place on the volume that is shown in its stead. */
    if (slicer && !slicer->instance->pass->ops->derive(slicer->instance->pass)) {
        sliced.picture = slicer->instance->outputs[SLICER_PICTURE];
        sliced.labels = slicer->instance->outputs[SLICER_LABELS];
    }
    if (renderer->settings.unpins)
        overlays_unpin(&renderer->overlays);
    return overlays_take(&renderer->overlays, renderer->gpu, sliced, error) &&
           (!renderer->settings.pins || overlays_pin(&renderer->overlays, error));
}

bool renderer_store(struct renderer *renderer, struct error *error)
{
    struct history *history = &renderer->history;
    struct image *data = history_store_images(history, renderer->chain, renderer->viewed, error)
                             ? history_recall(history, renderer->chain, renderer->viewed, error)
                             : NULL;
    if (!data || !take_overlays(renderer, error))
        return false;
    if (renderer->settings.unpins)
        image_free(&renderer->pinned);
    if (renderer->settings.pins && !image_copy(&renderer->pinned, data, error))
        return false;
    renderer->data = data;
    if (!renderer->display)
        renderer->display = display_create(renderer->gpu);
    fit_display(renderer);
    return true;
}

struct display_job renderer_display_job(const struct renderer *renderer, struct image *data)
{
    const struct settings *settings = &renderer->settings;
    bool compares =
        renderer->pinned && settings->comparison != COMPARE_OFF && data == renderer->data;
    struct shape size = shape_fit(display_natural_size(data), LONGEST_DEFAULT_SIDE);
    struct display_job job = {
        .data = data,
        .values = renderer->display_values,
        .width = settings->view_is_chosen ? settings->view_width : size.width,
        .height = settings->view_is_chosen ? settings->view_height : size.height,
        .pinned = compares ? renderer->pinned : NULL,
        .comparison = compares ? settings->comparison : COMPARE_OFF,
        .wipe = settings->wipe,
    };
    overlays_add_masks(&renderer->overlays, &job);
    return job;
}

bool renderer_display(struct renderer *renderer, struct render_options options, struct error *error)
{
    struct display_job job = renderer_display_job(renderer, renderer->data);
    job.wants_histogram = options.reports;

    struct display_result result;
    if (options.reports)
        stopwatch_start(renderer->gpu, &renderer->display_stopwatch, false);
    bool ok = display_submit(renderer->display, &job, &result, error);
    if (options.reports)
        stopwatch_stop(renderer->gpu, &renderer->display_stopwatch);
    if (!ok)
        return false;

    /* The same frame displayed again has the same pixels, and must not pass for a new picture. */
    if (renderer->picture_version && result.picture != renderer->data)
        result.picture->version = renderer->picture_version;
    renderer->picture_version = result.picture->version;
    renderer->picture.image = result.picture;
    for (int i = 0; i < COUNT_OF(result.shown); i++)
        renderer->picture.shown[i] = result.shown[i];
    return true;
}

static struct pass *find_drawer(const struct chain *chain, int node)
{
    for (; node >= 0; node--)
        if (chain->nodes[node].is_active && chain->nodes[node].instance->pass->ops->download)
            return chain->nodes[node].instance->pass;
    return NULL;
}

static void find_prober(const struct chain *chain, int index, struct inspected *inspected)
{
    const struct node *node = &chain->nodes[index];
    if (node->instance->pass->ops->probe) {
        inspected->prober = node->instance->pass;
        inspected->probed_frame = node_frame(chain, node);
        inspected->probed_image = node->instance->outputs[0];
        return;
    }
    int input = chain_route(chain, node->inputs[0]).node;
    if (input >= 0 && input < index)
        find_prober(chain, input, inspected);
}

bool renderer_inspect(struct renderer *renderer, const char *output, struct inspected *inspected,
                      struct error *error)
{
    const struct chain *chain = renderer->chain;
    struct wire wire = renderer->viewed;
    if (output[0] && !chain_find_output(chain, output, &wire, error))
        return false;
    wire = chain_route(chain, wire);
    bool is_displayed =
        wire.node == renderer->viewed.node && wire.output == renderer->viewed.output;
    struct image *image = image_at(chain, wire, error)
                              ? history_recall(&renderer->history, chain, wire, error)
                              : NULL;
    if (!image)
        return false;
    *inspected = (struct inspected){
        .gpu = renderer->gpu,
        .revision = renderer->picture.revision,
        .image = image,
        .is_displayed = is_displayed,
        .is_stored = renderer->data != renderer->live,
        .job = renderer_display_job(renderer, image),
        .display = renderer->display,
        .picture = renderer->picture.image,
        .frame = chain_source_frame(chain, wire.node),
        .drawer = find_drawer(chain, wire.node),
    };
    if (!inspected->is_stored)
        find_prober(chain, wire.node, inspected);
    return true;
}

bool renderer_has_new_params(const struct renderer *renderer)
{
    return renderer->chain->has_new_fit || renderer->has_new_display_params;
}

void renderer_list_params(struct renderer *renderer, struct param_list *list)
{
    int count = renderer->chain->params.count;
    struct param *params = memory_zeroed(count + DISPLAY_PARAM_COUNT, sizeof *params);
    const char **pass_names = chain_fit_params(renderer->chain, params);
    memcpy(params + count,
           renderer->display_params.items ? renderer->display_params.items : display_params,
           DISPLAY_PARAM_COUNT * sizeof *params);
    param_list_update(list, params, count + DISPLAY_PARAM_COUNT);
    renderer->has_new_display_params = false;
    free(pass_names);
    free(params);
}

bool renderer_park(struct renderer *renderer, struct error *error)
{
    renderer->picture.image = NULL;
    if (renderer->display)
        display_park(renderer->display);
    return image_history_park(&renderer->history.images, error) &&
           (!renderer->pinned || image_park(renderer->pinned, error)) &&
           overlays_park(&renderer->overlays, error) && chain_park(renderer->chain, error);
}

void renderer_trim(struct renderer *renderer)
{
    renderer_forget(renderer);
    history_clear(&renderer->history);
    instance_show(renderer->chain->nodes[0].instance, NULL);
    chain_drop_images(renderer->chain);
}

void renderer_release(struct renderer *renderer)
{
    chain_close(renderer->chain);
    history_clear(&renderer->history);
    image_free(&renderer->pinned);
    overlays_release(&renderer->overlays);
    annotations_clear(&renderer->picture.annotations);
    if (renderer->display)
        display_destroy(renderer->display);
    param_list_clear(&renderer->display_params);
    stopwatch_release(&renderer->display_stopwatch);
    settings_release(&renderer->settings);
}
