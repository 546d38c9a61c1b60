/* What viewers are told of a frame: with its picture, and in `stats`. */
#include <math.h>

#include "stream/renderer.h"

void renderer_annotate(struct renderer *renderer)
{
    const struct chain *chain = renderer->chain;
    struct annotations *annotations = &renderer->picture.annotations;
    annotations_clear(annotations);
    for (const struct node *node = chain->nodes; node < chain->nodes + chain->count; node++)
        if (node->is_active && node->instance->pass->ops->annotate)
            node->instance->pass->ops->annotate(node->instance->pass, annotations);
    if (renderer->data) {
        struct display_job job = renderer_display_job(renderer, renderer->data);
        overlays_annotate(&renderer->overlays, &job, annotations);
    }
    if (history_has_timeline(&renderer->history, chain)) {
        struct position shown = history_position(&renderer->history, chain);
        annotations_add(annotations, "moment",
                        json_pack("{sI so sb}", "step", (json_int_t)shown.stamp.step, "time",
                                  stamp_write_time(shown.stamp), "held", shown.is_held));
    }
    const struct frame *frame = chain_source_frame(chain, 0);
    if (frame)
        annotations_add(annotations, "answers",
                        json_incref(json_object_get(frame->info, "answers")));
}

static void add_stage(json_t *stages, const char *name, struct stopwatch *watch)
{
    double milliseconds = round(stopwatch_milliseconds(watch) * 1000.0) / 1000;
    json_array_append_new(stages, json_pack("{ss sf}", "name", name, "ms", milliseconds));
}

static void report_pass(const struct node *node, json_t *stats)
{
    struct pass *pass = node->instance->pass;
    if (node->is_active && pass->ops->report)
        pass->ops->report(pass, stats);
}

void renderer_report_history(struct renderer *renderer, json_t *stats)
{
    json_t *history = history_report(&renderer->history, renderer->chain);
    json_object_set_new(history, "pinned", json_boolean(renderer->pinned));
    json_object_set_new(stats, "history", history);
}

/* Where two passes report the same thing, the viewed one wins, or else the first. */
void renderer_report(struct renderer *renderer, json_t *stats)
{
    const struct chain *chain = renderer->chain;
    json_t *stages = json_array();
    for (int i = 0; i < chain->count; i++) {
        if (node_makes_images(&chain->nodes[i]))
            add_stage(stages, chain->nodes[i].name, &chain->nodes[i].instance->stopwatch);
        report_pass(&chain->nodes[chain->count - 1 - i], stats);
    }
    report_pass(&chain->nodes[renderer->viewed.node], stats);
    add_stage(stages, "display", &renderer->display_stopwatch);
    const struct image *data = renderer->data;
    json_object_update_new(stats,
                           json_pack("{so s{si si si ss}}", "stages", stages, "data", "width",
                                     data->shape.width, "height", data->shape.height, "channels",
                                     data->shape.channels, "type", sample_name(data->shape.type)));
    renderer_report_history(renderer, stats);
    display_report(renderer->display, stats);
    overlays_report(&renderer->overlays, stats);
}
