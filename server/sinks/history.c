#include "sinks/history.h"

#include <string.h>

#include "base/memory.h"

enum {
    /* A frame's backup is usually complete one frame later, and it leaves the card then. At this
     * age it has to go. */
    MOST_ON_CARD = 3,
    /* A history this small is not worth moving. */
    SMALL_HISTORY_BYTES = 8 << 20,
};

/* How many of the stored frames fit beside `reserved` bytes. */
static int count_fitting(const struct history *history, int depth, size_t reserved,
                         size_t memory_cap)
{
    int count = 0;
    for (size_t used = reserved; count < MIN(history->count, depth); count++) {
        used += image_bytes(history->frames[count]);
        if (used > memory_cap)
            break;
    }
    return count;
}

static void drop(struct history *history, int age)
{
    struct image **frames = history->frames;
    image_free(&frames[age]);
    memmove(frames + age, frames + age + 1, (--history->count - age) * sizeof *frames);
}

static void keep_newest(struct history *history, int count)
{
    while (history->count > count)
        drop(history, history->count - 1);
}

/* Takes a frame one step further on its way off the card. False if it is too old to stay there, and
 * cannot be saved. */
static bool move_out(const struct history *history, int age)
{
    struct image *frame = history->frames[age];
    bool must_leave = age >= MOST_ON_CARD;
    if (!image_back_up(frame))
        return !must_leave;
    if (age == 0 || age == history->recalled)
        return true;
    struct error error;
    if (must_leave)
        return image_park(frame, &error);
    image_try_parking(frame);
    return true;
}

/* A stream with a single frame may never get another, so that one is not backed up. */
static void move_all_out(struct history *history, int depth)
{
    for (int age = history->count - 1; age >= 0 && history->count > 1; age--)
        if (image_bytes(history->frames[age]) * depth > SMALL_HISTORY_BYTES &&
            !move_out(history, age))
            drop(history, age);
}

static bool add(struct history *history, struct image *live, struct error *error)
{
    struct image *copy = NULL;
    if (!image_copy(&copy, live, error))
        return false;
    memmove(history->frames + 1, history->frames, history->count++ * sizeof *history->frames);
    history->frames[0] = copy;
    history->newest_version = live->version;
    return true;
}

bool history_store(struct history *history, struct image *live, int depth, size_t memory_cap,
                   struct error *error)
{
    size_t size = image_bytes(live);
    if (depth < 2 || size > memory_cap / 2) { /* there would be nothing to look back at */
        history_forget(history);
        return true;
    }
    bool is_new = history->count == 0 || history->newest_version != live->version;
    keep_newest(history, is_new ? count_fitting(history, depth - 1, size, memory_cap) : depth);
    if (is_new && !add(history, live, error)) {
        history_forget(history);
        return false;
    }
    move_all_out(history, depth);
    return true;
}

struct image *history_recall(struct history *history, struct image *live, int back)
{
    history->recalled = MIN(back, history->count - 1);
    return history->recalled > 0 ? history->frames[history->recalled] : live;
}

void history_unpin(struct history *history)
{
    image_free(&history->pinned);
}

void history_forget(struct history *history)
{
    keep_newest(history, 0);
}

bool history_park(struct history *history, struct error *error)
{
    for (int age = 0; age < history->count; age++)
        if (!image_park(history->frames[age], error))
            return false;
    return !history->pinned || image_park(history->pinned, error);
}

void history_release(struct history *history)
{
    history_forget(history);
    history_unpin(history);
}
