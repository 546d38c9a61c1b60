#include "stream/frame.h"

#include <math.h>

#include "base/clock.h"
#include "base/memory.h"

/* A viewer that asks for no size gets the data's own, up to this. */
enum { LONGEST_DEFAULT_SIDE = 4096 };

bool frame_ask_for(struct frame *frame, struct wire output)
{
    const struct node *node = &frame->chain->nodes[output.node];
    unsigned bit = 1u << output.output;
    node->unit->asked_outputs |= bit;
    return !(node->wanted_outputs & bit);
}

void frame_forget(struct frame *frame)
{
    frame->live = frame->data = frame->picture.image = NULL;
    frame->picture_version = 0;
}

static bool run_passes(struct frame *frame, struct frame_options options, struct error *error)
{
    const struct settings *settings = &frame->settings;
    struct chain_frame run = {
        .gpu = frame->gpu,
        .moment = &frame->timeline.moment,
        .values = settings->values,
        .view_width = settings->view_width,
        .view_height = settings->view_height,
        .changed = timeline_tick(&frame->timeline, settings, clock_now()),
        .takes_news = options.takes_news,
        .is_offline = frame->timeline.is_fixed,
        .is_timed = options.is_timed,
    };
    return chain_run(frame->chain, &run, error);
}

bool frame_run(struct frame *frame, struct frame_options options, struct error *error)
{
    const struct settings *settings = &frame->settings;
    const char *viewed_name =
        json_string_value(json_array_get(frame->chain->outputs, settings->pass));
    struct wire viewed;
    frame_forget(frame);
    frame->picture.revision = settings->revision;
    frame->picture.rendered_at = clock_wall();
    if (!chain_find_output(frame->chain, viewed_name, &viewed, error))
        return false;
    frame_ask_for(frame, viewed);
    if (!run_passes(frame, options, error))
        return false;
    frame->live = frame->chain->nodes[viewed.node].unit->outputs[viewed.output];
    return true;
}

bool frame_store(struct frame *frame, struct error *error)
{
    const struct settings *settings = &frame->settings;
    struct history *history = &frame->history;
    struct image *live = frame->live;
    bool needs_history = !frame->timeline.is_fixed || settings->history_back > 0;
    if (needs_history &&
        !history_store(history, live, settings->history_depth, frame->history_memory, error))
        return false;
    struct image *data = history_recall(history, live, settings->history_back);
    if (settings->pins && !image_copy(&history->pinned, data, error))
        return false;
    frame->data = data;
    return true;
}

static struct display_job make_job(const struct frame *frame, struct image *data, int width,
                                   int height)
{
    const struct settings *settings = &frame->settings;
    bool compares =
        frame->history.pinned && settings->comparison != COMPARE_OFF && data == frame->data;
    return (struct display_job){
        .data = data,
        .values = settings->display,
        .width = width,
        .height = height,
        .pinned = compares ? frame->history.pinned : NULL,
        .comparison = compares ? settings->comparison : COMPARE_OFF,
        .wipe = settings->wipe,
    };
}

bool frame_display(struct frame *frame, struct frame_options options, struct error *error)
{
    const struct settings *settings = &frame->settings;
    struct shape size = shape_fit(frame->data->shape, LONGEST_DEFAULT_SIDE);
    if (settings->view_is_chosen)
        size = (struct shape){.width = settings->view_width, .height = settings->view_height};
    struct display_job job = make_job(frame, frame->data, size.width, size.height);
    job.wants_histogram = options.wants_histogram;

    struct display_result result;
    if (options.is_timed)
        stopwatch_start(frame->gpu, &frame->display_stopwatch, false);
    bool ok = display_submit(frame->display, &job, &result, error);
    if (options.is_timed)
        stopwatch_stop(frame->gpu, &frame->display_stopwatch);
    if (!ok)
        return false;

    /* The same frame displayed again has the same pixels, and must not pass for a new picture. */
    if (frame->picture_version && result.picture != frame->data)
        result.picture->version = frame->picture_version;
    frame->picture_version = result.picture->version;
    frame->picture.image = result.picture;
    for (int i = 0; i < COUNT_OF(result.shown); i++)
        frame->picture.shown[i] = result.shown[i];
    return true;
}

struct image *frame_display_at(struct frame *frame, struct display *display, struct image *data,
                               int width, int height, struct error *error)
{
    struct image *live = frame->picture.image;
    if (live && data == frame->data && live->shape.width == width && live->shape.height == height)
        return live;
    if (display == frame->display)
        frame->picture.image = NULL;
    struct display_job job = make_job(frame, data, width, height);
    struct display_result result;
    return display_submit(display, &job, &result, error) ? result.picture : NULL;
}

static void add_stage(json_t *stages, const char *name, struct stopwatch *watch)
{
    double milliseconds = round(stopwatch_milliseconds(watch) * 1000.0) / 1000;
    json_array_append_new(stages, json_pack("{ss sf}", "name", name, "ms", milliseconds));
}

void frame_report(struct frame *frame, json_t *stats)
{
    json_t *stages = json_array();
    for (int i = 0; i < frame->chain->count; i++)
        add_stage(stages, frame->chain->nodes[i].name, &frame->chain->nodes[i].unit->stopwatch);
    add_stage(stages, "display", &frame->display_stopwatch);
    struct shape shape = frame->data->shape;
    json_object_update_new(
        stats, json_pack("{so s{si si si ss} s{si sb}}", "stages", stages, "data", "width",
                         shape.width, "height", shape.height, "channels", shape.channels, "type",
                         sample_name(shape.type), "history", "stored", frame->history.count,
                         "pinned", frame->history.pinned != NULL));
    display_report(frame->display, stats);
}

void frame_release(struct frame *frame)
{
    chain_close(frame->chain);
    history_release(&frame->history);
    if (frame->display)
        display_destroy(frame->display);
    stopwatch_release(&frame->display_stopwatch);
    free(frame->settings.values);
}
