#include "sinks/frame_history.h"

#include <string.h>

#include "base/memory.h"

/* An array is shared by a range of frames, so counting it in the first of them counts it once. */
static void measure(struct frame_history *history, int index)
{
    struct history_entry *entry = &history->entries[index];
    history->bytes -= entry->bytes;
    entry->bytes = arrival_bytes(entry->arrival, index > 0 ? entry[-1].arrival : NULL);
    history->bytes += entry->bytes;
}

static void drop(struct frame_history *history, int index)
{
    struct history_entry *entry = &history->entries[index];
    history->bytes -= entry->bytes;
    arrival_unref(entry->arrival);
    memmove(entry, entry + 1, (--history->count - index) * sizeof *entry);
    if (index < history->count)
        measure(history, index);
}

static const struct arrival *newest(const struct frame_history *history)
{
    return history->entries[history->count - 1].arrival;
}

void frame_history_add(struct frame_history *history, struct arrival *arrival,
                       struct clock_reading clock)
{
    const struct arrival *last = history->count > 0 ? newest(history) : NULL;
    history->lacks_memory &= last && last->run == arrival->run;
    if (last && arrival->supersedes && last->stamp.step == arrival->stamp.step &&
        last != history->held)
        drop(history, history->count - 1);
    history->entries =
        memory_resize(history->entries, history->count + 1, sizeof *history->entries);
    history->entries[history->count++] = (struct history_entry){arrival, clock};
    measure(history, history->count - 1);
}

/* Of the frames before `end`, the one that leaves the smallest gap. The run's first frame goes
 * last. -1 if there is none but the held one. */
static int find_least_missed(const struct frame_history *history, int end)
{
    const struct history_entry *entries = history->entries;
    int least = -1;
    int64_t least_gap = INT64_MAX;
    for (int i = 0; i < end; i++) {
        int64_t gap =
            i == 0 ? INT64_MAX : entries[i + 1].arrival->number - entries[i - 1].arrival->number;
        if (entries[i].arrival != history->held && (least < 0 || gap < least_gap)) {
            least = i;
            least_gap = gap;
        }
    }
    return least;
}

void frame_history_trim(struct frame_history *history, struct history_limits limits)
{
    for (int i = history->count - limits.depth - 1; i >= 0; i--) {
        const struct arrival *arrival = history->entries[i].arrival;
        if (arrival != history->held &&
            (!limits.keeps_older || arrival->run != newest(history)->run))
            drop(history, i);
    }
    while (history->count > HISTORY_MAX_FRAMES || history->bytes > limits.memory_cap) {
        history->lacks_memory |= history->bytes > limits.memory_cap;
        int index = find_least_missed(history, history->count - MAX(limits.depth, 1));
        if (index < 0) /* even the newest do not all fit */
            index = history->entries[0].arrival == history->held;
        if (index == history->count)
            return;
        drop(history, index);
    }
}

struct arrival *frame_history_take_oldest(struct frame_history *history)
{
    if (history->count == 0)
        return NULL;
    struct arrival *oldest = arrival_ref(history->entries[0].arrival);
    drop(history, 0);
    return oldest;
}

void frame_history_hold(struct frame_history *history, int64_t index)
{
    history->held = index < 0 ? NULL : history->entries[index].arrival;
}

int64_t frame_history_held(const struct frame_history *history)
{
    for (int i = 0; history->held && i < history->count; i++)
        if (history->entries[i].arrival == history->held)
            return i;
    return -1;
}

void frame_history_clear(struct frame_history *history)
{
    for (int i = 0; i < history->count; i++)
        arrival_unref(history->entries[i].arrival);
    free(history->entries);
    *history = (struct frame_history){0};
}
