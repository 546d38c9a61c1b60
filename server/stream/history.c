/* What history stores, and what it gives back. */
#include "stream/history.h"

#include "base/clock.h"
#include "base/memory.h"
#include "data/geometry.h"

static const struct pass *first_pass(const struct chain *chain)
{
    return chain->nodes[0].instance->pass;
}

bool history_collect(struct history *history, const struct chain *chain)
{
    bool plays_file = chain && (first_pass(chain)->uses & USES_TIME);
    struct frame_history *frames = &history->frames;
    intake_set_depth(history->intake, history->depth);
    struct intake_state state = intake_state(history->intake);
    bool has_changed = state.offered != history->collected;
    history->collected = state.offered;
    for (struct arrival *arrival; (arrival = intake_take(history->intake));) {
        frame_history_add(frames, arrival, history->clock);
        size_t memory_cap = intake_state(history->intake).memory_cap; /* which it may have raised */
        frame_history_trim(frames,
                           (struct history_limits){history->depth, memory_cap, !plays_file});
        frames->lacks_memory |= state.lacks_memory;
        has_changed = true;
    }
    if (history->depth < HISTORY_LEAST_DEPTH)
        frame_history_clear(frames);
    return has_changed;
}

void history_ask(struct history *history, struct seek seek)
{
    if (seek.kind != SEEK_NONE)
        history->seek = seek;
    else
        history->seek.by += seek.by;
}

static bool is_asked(const struct history *history)
{
    return history->seek.kind != SEEK_NONE || history->seek.by != 0;
}

static bool asks_for_present(const struct history *history)
{
    return history->seek.kind == SEEK_BACK && history->seek.target == 0 && history->seek.by >= 0;
}

static int64_t make_seek(struct history *history, const struct chain *chain)
{
    struct stored_list list = history_list(history, chain);
    int64_t held = seek_find(history->seek, &list);
    history->seek = (struct seek){0};
    return held;
}

static void set_kind(struct history *history, enum history_kind kind)
{
    if (history->kind != kind && history->feed == FEED_FILES)
        history_clear(history);
    history->kind = kind;
}

int64_t history_choose_in_source(struct history *history, const struct chain *chain)
{
    struct pass *source = chain->nodes[0].instance->pass;
    if (!source->ops->count_stored)
        return -1;
    set_kind(history, HISTORY_OF_SOURCE);
    int64_t count = source->ops->count_stored(source);
    history->held_in_source = MIN(history->held_in_source, count);
    if (is_asked(history) && count > 0)
        history->held_in_source = make_seek(history, chain) + 1;
    return history->held_in_source - 1;
}

static bool is_resident(const struct frame *frame)
{
    for (int i = 0; i < frame->count; i++)
        if (frame->items[i]->array && frame->items[i]->array->residence == ARRAY_UNREAD)
            return false;
    return true;
}

/* Whether the passes can make an old picture again from the first source's frame alone. */
static bool can_be_made_again(const struct history *history, const struct chain *chain)
{
    const struct instance *first = chain->nodes[0].instance;
    if (history->feed != FEED_FILES)
        return true;
    if (!first->newest || first->pass->ops->run || !is_resident(first->newest))
        return false;
    for (int i = 1; i < chain->count; i++) {
        const struct pass *pass = chain->nodes[i].instance->pass;
        if (pass->ops->read || ((pass->uses & USES_TIME) && !first->pass->is_live))
            return false;
    }
    return true;
}

static uint64_t data_version(const struct item *item)
{
    return item->array ? item->array->version : item->geometry->version;
}

static bool have_same_data(const struct frame *a, const struct frame *b)
{
    if (!a || a->count != b->count)
        return false;
    for (int i = 0; i < a->count; i++)
        if (data_version(a->items[i]) != data_version(b->items[i]))
            return false;
    return true;
}

/* A program's frames are offered as they come, and the others when they are read. */
static void offer(struct history *history, const struct chain *chain)
{
    struct frame *newest = chain->nodes[0].instance->newest;
    if (history->feed == FEED_PROGRAM || !newest || have_same_data(history->offered, newest))
        return;
    frame_unref(history->offered);
    history->offered = frame_copy(newest);
    if (!(first_pass(chain)->uses &
          USES_TIME)) { /* a pipe counts the frames that were not read too */
        history->offered->step = MAX(newest->step, history->next_step);
        history->next_step = history->offered->step + 1;
    }
    intake_offer(history->intake, history->offered, DEMAND_ALL, NULL);
}

bool history_choose_frame(struct history *history, struct chain *chain)
{
    if (first_pass(chain)->ops->count_stored)
        return true;
    set_kind(history, can_be_made_again(history, chain) ? HISTORY_OF_FRAMES : HISTORY_OF_IMAGES);
    if (history->kind == HISTORY_OF_FRAMES) {
        offer(history, chain);
        if (is_asked(history) && !asks_for_present(history))
            intake_store_newest(history->intake);
        history_collect(history, chain);
        if (is_asked(history))
            frame_history_hold(&history->frames, make_seek(history, chain));
    }
    if (history->frames.held && !intake_has_copied(history->intake, history->frames.held))
        return false;
    struct frame *held = history->frames.held ? arrival_frame(history->frames.held) : NULL;
    if (!held)
        frame_history_hold(&history->frames, -1);
    instance_show(chain->nodes[0].instance, held);
    frame_unref(held);
    return true;
}

static struct history_output output_at(const struct chain *chain, struct wire wire)
{
    const struct node *node = &chain->nodes[wire.node];
    return (struct history_output){node->name, wire.output, node->instance->outputs[wire.output]};
}

/* The output on view, and then the first of each other pass. */
static void list_outputs(const struct chain *chain, struct wire viewed, struct history_job *job)
{
    job->outputs[job->output_count++] = output_at(chain, viewed);
    for (int node = 0; node < chain->count && job->output_count < HISTORY_MAX_OUTPUTS; node++) {
        struct history_output output = output_at(chain, (struct wire){node, 0});
        if (chain->nodes[node].is_active && output.image && output.image != job->outputs[0].image)
            job->outputs[job->output_count++] = output;
    }
}

bool history_store_images(struct history *history, const struct chain *chain, struct wire viewed,
                          struct error *error)
{
    if (history->kind != HISTORY_OF_IMAGES)
        return true;
    int64_t step = chain->uses & USES_TIME ? history->clock.index : history->next_step++;
    struct history_job job = {.stamp = {step, (double)clock_wall() / SECOND},
                              .clock = history->clock,
                              .depth = history->depth,
                              .memory_cap = history->image_memory_cap};
    list_outputs(chain, viewed, &job);
    if (!image_history_store(&history->images, &job, error))
        return false;
    if (is_asked(history))
        image_history_hold(&history->images, make_seek(history, chain));
    return true;
}

struct image *history_recall(const struct history *history, const struct chain *chain,
                             struct wire output, struct error *error)
{
    return image_history_recall(&history->images, output_at(chain, output), error);
}

bool history_holds_frame(const struct history *history)
{
    return history->frames.held || history->held_in_source > 0;
}

void history_clear(struct history *history)
{
    image_history_clear(&history->images);
    frame_history_clear(&history->frames);
    history->held_in_source = 0;
    frame_unref(history->offered);
    history->offered = NULL;
}
