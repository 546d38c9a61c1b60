/* What history tells of itself, whichever kind of frames it has. */
#include "base/memory.h"
#include "stream/history.h"

static struct frame_stamp stamp_of_image(void *images, int64_t index)
{
    return image_history_stamp(images, index);
}

static struct frame_stamp stamp_of_frame(void *frames, int64_t index)
{
    return ((struct frame_history *)frames)->entries[index].arrival->stamp;
}

static struct frame_stamp stamp_in_source(void *source, int64_t index)
{
    return ((struct pass *)source)->ops->stamp(source, index);
}

static struct stored_list list_frames(struct history *history, const struct frame *live)
{
    const struct history_entry *entries = history->frames.entries;
    int count = history->frames.count, first = 0;
    while (first < count && entries[first].arrival->run != entries[count - 1].arrival->run)
        first++;
    int present = intake_state(history->intake).has_unstored ? count : MAX(count - 1, 0);
    while (history->counts_from_shown && live && present > 0 &&
           entries[present - 1].arrival->stamp.time >= live->time)
        present--;
    return (struct stored_list){
        stamp_of_frame, &history->frames, count, present, frame_history_held(&history->frames),
        first};
}

struct stored_list history_list(struct history *history, const struct chain *chain)
{
    const struct instance *first = chain->nodes[0].instance;
    if (history->kind == HISTORY_OF_FRAMES)
        return list_frames(history, first->newest);
    if (history->kind == HISTORY_OF_SOURCE && first->pass->ops->count_stored) {
        int64_t count = first->pass->ops->count_stored(first->pass);
        return (struct stored_list){stamp_in_source, first->pass, count, count - 1,
                                    MIN(history->held_in_source, count) - 1};
    }
    int count = history->images.count;
    return (struct stored_list){stamp_of_image, &history->images, count, count - 1,
                                image_history_held(&history->images)};
}

static struct frame_stamp live_stamp(const struct history *history, const struct chain *chain,
                                     const struct stored_list *list)
{
    if (history->kind == HISTORY_OF_IMAGES)
        return list->count > 0 ? list->stamp(list->frames, list->present) : (struct frame_stamp){0};
    const struct frame *frame =
        history->offered ? history->offered : chain->nodes[0].instance->frame;
    return frame ? (struct frame_stamp){frame->step, frame->time} : (struct frame_stamp){0};
}

struct position history_position(struct history *history, const struct chain *chain)
{
    struct stored_list list = history_list(history, chain);
    const struct pass *first = chain->nodes[0].instance->pass;
    bool has_images = history->kind == HISTORY_OF_IMAGES;
    struct position position = {
        .is_held = list.held >= 0,
        .clock = history->clock,
        .fixed_params = has_images                           ? chain->params.count - 1
                        : history->kind == HISTORY_OF_FRAMES ? first->params.count
                                                             : 0,
    };
    if (!position.is_held) {
        position.stamp = live_stamp(history, chain, &list);
        return position;
    }
    position.back = MAX(list.present - list.held, 0);
    position.stamp = list.stamp(list.frames, list.held);
    if (has_images)
        position.clock = image_history_clock(&history->images);
    else if (history->frames.held && (first->uses & USES_TIME))
        position.clock = history->frames.entries[list.held].clock;
    return position;
}

bool history_has_timeline(const struct history *history, const struct chain *chain)
{
    return history->kind != HISTORY_OF_IMAGES &&
           (history->feed != FEED_FILES || chain_is_run(chain));
}

/* Which limit, if any, has cost this run some of its frames. */
static const char *find_bound(struct history *history)
{
    if (intake_state(history->intake).is_too_large)
        return "frame_size";
    if (history->frames.lacks_memory)
        return "memory";
    return history->frames.count == HISTORY_MAX_FRAMES ? "count" : NULL;
}

json_t *history_report(struct history *history, const struct chain *chain)
{
    struct stored_list list = history_list(history, chain);
    int64_t stored = list.count > 0 ? MAX(list.count, list.present + 1) : 0;
    json_t *report = json_pack("{sI}", "stored", (json_int_t)stored);
    if (!history_has_timeline(history, chain))
        return report;
    stored_list_report(&list, report);
    if (history->kind == HISTORY_OF_FRAMES)
        json_object_update_new(
            report, json_pack("{sI sI ss*}", "bytes", (json_int_t)history->frames.bytes,
                              "most_bytes", (json_int_t)intake_state(history->intake).memory_cap,
                              "bound_by", find_bound(history)));
    return report;
}
