#include "data/curves/columns.h"

#include "base/memory.h"

/* Slot 0 has the nearest sample before the columns, and the last slot the nearest one after. */
struct grid {
    int shift;
    int64_t first_column;
    int slot_count;
    struct summary *slots;
};

static int slot_of(const struct grid *grid, int64_t step)
{
    int64_t slot = (step >> grid->shift) - grid->first_column + 1;
    return (int)MIN(MAX(slot, 0), grid->slot_count - 1);
}

static bool is_outside(const struct grid *grid, int slot)
{
    return slot == 0 || slot == grid->slot_count - 1;
}

/* Whether steps from `first` to `last`, in an outer slot, come nearer than what it has. */
static bool is_nearer(const struct grid *grid, int slot, int64_t first, int64_t last)
{
    const struct summary *best = &grid->slots[slot];
    return !summary_count(best) || (slot == 0 ? last > best->last_step : first < best->first_step);
}

static void add_samples(struct grid *grid, const struct sample *samples, int count)
{
    for (int i = 0; i < count; i++) {
        int slot = slot_of(grid, samples[i].step);
        if (is_outside(grid, slot)) {
            if (!is_nearer(grid, slot, samples[i].step, samples[i].step))
                continue;
            grid->slots[slot] = (struct summary){0};
        }
        summary_add(&grid->slots[slot], samples[i]);
    }
}

/* Of the groups that lie wholly before the columns, only the latest needs to be read. It is noted
 * in `*before`, since with rising steps each would otherwise be read in its turn. */
struct group {
    const struct summary *summary;
    const struct sample *samples;
};

static void add_group(struct grid *grid, struct group group, struct group *before)
{
    const struct summary *summary = group.summary;
    int slot = slot_of(grid, summary->first_step);
    bool is_split = slot != slot_of(grid, summary->last_step);
    if (!is_split && !is_outside(grid, slot)) {
        summary_merge(&grid->slots[slot], summary);
    } else if (!is_split && slot == 0) {
        if (!before->summary || summary->last_step > before->summary->last_step)
            *before = group;
    } else if (is_split || is_nearer(grid, slot, summary->first_step, summary->last_step)) {
        add_samples(grid, group.samples, SAMPLES_PER_SUMMARY);
    }
}

static void fill(struct grid *grid, const struct curve_view *curve)
{
    struct group before = {0};
    for (int i = 0; i < curve->span_count; i++) {
        const struct sample *samples = curve->spans[i].samples;
        int count = curve->spans[i].count;
        for (int j = 0; j < count / SAMPLES_PER_SUMMARY; j++, samples += SAMPLES_PER_SUMMARY)
            add_group(grid, (struct group){&curve->spans[i].summaries[j], samples}, &before);
        add_samples(grid, samples, count % SAMPLES_PER_SUMMARY);
    }
    if (before.summary)
        add_samples(grid, before.samples, SAMPLES_PER_SUMMARY);
}

struct columns curve_columns(const struct curve_view *curve, struct step_range range, int most)
{
    int64_t first = MIN(MAX(range.first, curve->whole.first_step), curve->whole.last_step);
    int64_t last = MAX(MIN(range.last, curve->whole.last_step), first);
    int shift = 0;
    while ((last >> shift) - (first >> shift) >= most)
        shift++;
    struct grid grid = {shift, first >> shift, (int)((last >> shift) - (first >> shift)) + 3};
    grid.slots = memory_zeroed(grid.slot_count, sizeof *grid.slots);
    fill(&grid, curve);

    struct columns columns = {INT64_C(1) << shift, grid.slots};
    for (int i = 0; i < grid.slot_count; i++)
        if (summary_count(&grid.slots[i]))
            columns.items[columns.count++] = grid.slots[i];
    return columns;
}

int64_t curve_least_step_since(const struct curve_view *curve, int64_t index)
{
    struct curve_cursor cursor = curve_seek(curve, index);
    int64_t least = INT64_MAX;
    for (const struct sample *sample; (sample = curve_next(&cursor));)
        least = MIN(least, sample->step);
    return least;
}
