#include "sinks/image_history.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"

enum {
    /* A frame's backup is usually complete one frame later, and it leaves the card then. At this
     * age it has to go. */
    MOST_ON_CARD = 3,
    /* A history up to this size stays on the card: 16 frames of 1080p in 8 bits do. Moving each
     * frame would cost the server more than encoding and sending it. */
    SMALL_HISTORY_BYTES = 128 << 20,
    SMALL_FRAME_BYTES = 2 << 20,
};

struct stored_output {
    char pass[NAME_SIZE];
    int index;
    uint64_t version;   /* of the original */
    struct image *copy; /* NULL if it was not kept */
};

/* The first output is the one that was on view, and always has its copy. */
struct stored_frame {
    struct stored_output outputs[HISTORY_MAX_OUTPUTS];
    int count;
    struct frame_stamp stamp;
    struct clock_reading clock;
};

static struct stored_output *find(struct stored_frame *frame, const char *pass, int index)
{
    for (int i = 0; i < frame->count; i++)
        if (frame->outputs[i].index == index && strcmp(frame->outputs[i].pass, pass) == 0)
            return &frame->outputs[i];
    return NULL;
}

static void drop(struct image_history *history, int age)
{
    struct stored_frame **frames = history->frames;
    for (int i = 0; i < frames[age]->count; i++)
        image_free(&frames[age]->outputs[i].copy);
    free(frames[age]);
    memmove(frames + age, frames + age + 1, (--history->count - age) * sizeof *frames);
}

static void keep_newest(struct image_history *history, int count)
{
    for (int age = history->count - 1; age >= count; age--)
        if (history->frames[age] != history->held)
            drop(history, age);
}

static bool has_changed(struct stored_frame *newest, const struct history_job *job)
{
    bool shares_any = false;
    for (int i = 0; i < job->output_count; i++) {
        const struct history_output *output = &job->outputs[i];
        const struct stored_output *stored = find(newest, output->pass, output->index);
        if (stored && stored->version != output->image->version)
            return true;
        shares_any |= stored != NULL;
    }
    return !shares_any;
}

static bool has_same_view(struct stored_frame *newest, const struct history_job *job)
{
    const struct history_output *viewed = &job->outputs[0];
    return find(newest, viewed->pass, viewed->index) == &newest->outputs[0];
}

/* Another pass's output is left out if it is large, or would have to be read back from GL. */
static bool fill(struct stored_frame *frame, const struct history_job *job, struct error *error)
{
    size_t room = job->memory_cap / 4;
    for (; frame->count < job->output_count; frame->count++) {
        const struct history_output *output = &job->outputs[frame->count];
        struct stored_output *stored = &frame->outputs[frame->count];
        text_print(stored->pass, sizeof stored->pass, "%s", output->pass);
        stored->index = output->index;
        stored->version = output->image->version;
        size_t size = frame->count > 0 ? image_bytes(output->image) : 0;
        if (frame->count > 0 && (size > room || !image_is_cheap_to_copy(output->image)))
            continue;
        room -= size;
        if (!image_copy(&stored->copy, output->image, error))
            return false;
    }
    return true;
}

static bool add(struct image_history *history, const struct history_job *job, struct error *error)
{
    keep_newest(history, job->depth - 1);
    memmove(history->frames + 1, history->frames, history->count++ * sizeof *history->frames);
    history->frames[0] = NEW(struct stored_frame);
    history->frames[0]->stamp = job->stamp;
    history->frames[0]->clock = job->clock;
    return fill(history->frames[0], job, error);
}

/* An output that did not change shares its memory with the next frame's. */
static size_t own_bytes(const struct image_history *history, int age,
                        const struct stored_output *output)
{
    const struct stored_output *newer =
        age > 0 ? find(history->frames[age - 1], output->pass, output->index) : NULL;
    bool is_shared = newer && newer->copy && newer->version == output->version;
    return output->copy && !is_shared ? image_bytes(output->copy) : 0;
}

/* The outputs that were on view come first, and the others get the room that is left. */
static void keep_within(struct image_history *history, size_t room)
{
    for (int age = 0; age < history->count; age++) {
        size_t size = own_bytes(history, age, &history->frames[age]->outputs[0]);
        if (size > room)
            keep_newest(history, age);
        room -= MIN(size, room);
    }
    for (int age = 0; age < history->count; age++)
        for (int i = 1; i < history->frames[age]->count; i++) {
            struct stored_output *output = &history->frames[age]->outputs[i];
            size_t size = own_bytes(history, age, output);
            if (size > room)
                image_free(&output->copy);
            else
                room -= size;
        }
}

/* Takes a copy one step further on its way off the card. False if it is too old to stay there, and
 * cannot be saved. */
static bool move_out(const struct image_history *history, struct image *copy, int age, int depth)
{
    bool is_held = history->frames[age] == history->held;
    bool must_leave = age >= MOST_ON_CARD && !is_held;
    if (!copy || image_bytes(copy) * depth <= SMALL_HISTORY_BYTES)
        return true;
    /* A backup that started later would have to be waited for. That is bearable for the small
     * frames of a history that has just been made deeper. */
    bool may_start = age == 0 || history->count == 2 || image_bytes(copy) <= SMALL_FRAME_BYTES;
    if (!image_back_up(copy, may_start))
        return !must_leave;
    if (age == 0 || is_held)
        return true;
    struct error error;
    if (must_leave)
        return image_park(copy, &error);
    image_try_parking(copy);
    return true;
}

/* A stream with a single frame may never get another, so that one is not backed up. */
static void move_all_out(struct image_history *history, int depth)
{
    for (int age = history->count - 1; age >= 0 && history->count > 1; age--) {
        struct stored_frame *frame = history->frames[age];
        if (!move_out(history, frame->outputs[0].copy, age, depth)) {
            drop(history, age);
            continue;
        }
        for (int i = 1; i < frame->count; i++)
            if (!move_out(history, frame->outputs[i].copy, age, depth))
                image_free(&frame->outputs[i].copy);
    }
}

bool image_history_store(struct image_history *history, const struct history_job *job,
                         struct error *error)
{
    if (job->depth < HISTORY_LEAST_DEPTH ||
        image_bytes(job->outputs[0].image) > job->memory_cap / 2) {
        image_history_clear(history);
        return true;
    }
    bool is_new = history->count == 0 || has_changed(history->frames[0], job);
    if (is_new || !has_same_view(history->frames[0], job)) {
        if (!is_new && history->frames[0] == history->held)
            history->held = NULL;
        if (!is_new)
            drop(history, 0);
        if (!add(history, job, error)) {
            image_history_clear(history);
            return false;
        }
    }
    keep_newest(history, job->depth);
    keep_within(history, job->memory_cap);
    move_all_out(history, job->depth);
    return true;
}

void image_history_hold(struct image_history *history, int64_t index)
{
    history->held = index < 0 ? NULL : history->frames[history->count - 1 - index];
}

int64_t image_history_held(const struct image_history *history)
{
    for (int age = 0; history->held && age < history->count; age++)
        if (history->frames[age] == history->held)
            return history->count - 1 - age;
    return -1;
}

struct frame_stamp image_history_stamp(const struct image_history *history, int64_t index)
{
    return history->frames[history->count - 1 - index]->stamp;
}

struct clock_reading image_history_clock(const struct image_history *history)
{
    return history->held->clock;
}

struct image *image_history_recall(const struct image_history *history,
                                   struct history_output output, struct error *error)
{
    if (!history->held)
        return output.image;
    const struct stored_output *stored = find(history->held, output.pass, output.index);
    if (!stored && output.index == 0)
        stored = &history->held->outputs[0];
    if (stored && stored->copy)
        return stored->copy;
    error_set(error, ERROR_NOT_FOUND,
              "%s was not on view in this stored frame, and was too costly to store as well; go "
              "back to the newest frame to see it",
              output.pass);
    return NULL;
}

void image_history_clear(struct image_history *history)
{
    history->held = NULL;
    keep_newest(history, 0);
}

bool image_history_park(struct image_history *history, struct error *error)
{
    for (int age = 0; age < history->count; age++)
        for (int i = 0; i < history->frames[age]->count; i++) {
            struct image *copy = history->frames[age]->outputs[i].copy;
            if (copy && !image_park(copy, error))
                return false;
        }
    return true;
}
