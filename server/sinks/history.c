#include "sinks/history.h"

#include <string.h>

#include "base/memory.h"

/* How many of the stored frames fit beside `reserved` bytes. */
static int count_fitting(const struct history *history, int depth, size_t reserved,
                         size_t memory_cap)
{
    int count = 0;
    for (size_t used = reserved; count < MIN(history->count, depth); count++) {
        used += shape_bytes(history->frames[count]->shape);
        if (used > memory_cap)
            break;
    }
    return count;
}

static void keep_newest(struct history *history, int count)
{
    while (history->count > count)
        image_free(&history->frames[--history->count]);
}

bool history_store(struct history *history, struct image *live, int depth, size_t memory_cap,
                   struct error *error)
{
    size_t size = shape_bytes(live->shape);
    if (depth < 2 || size > memory_cap / 2) { /* there would be nothing to look back at */
        keep_newest(history, 0);
        return true;
    }
    if (history->count > 0 && history->newest_version == live->version) {
        keep_newest(history, MIN(depth, history->count));
        return true;
    }
    /* The first frame that no longer fits lends its memory to the new one. */
    int kept = count_fitting(history, depth - 1, size, memory_cap);
    keep_newest(history, kept + 1);
    struct image *newest = history->frames[kept];
    memmove(history->frames + 1, history->frames, kept * sizeof *history->frames);
    history->frames[0] = newest;
    history->count = kept + 1;
    history->newest_version = live->version;
    if (image_copy(&history->frames[0], live, error))
        return true;
    keep_newest(history, 0);
    return false;
}

struct image *history_recall(const struct history *history, struct image *live, int back)
{
    back = MIN(back, history->count - 1);
    return back > 0 ? history->frames[back] : live;
}

void history_release(struct history *history)
{
    keep_newest(history, 0);
    image_free(&history->pinned);
}
