#include "kernels/volume/levels.h"

#include "kernels/team.h"

/* What matters in a volume is often a far smaller share of it than in a picture, so the range
 * leaves out only a few hot voxels: those in at most this many groups, if they lie this many times
 * further out than the rest is wide. */
enum { MOST_STRAY_GROUPS = 3, STRAY_WIDTHS = 10, LEAST_GROUPS_FOR_STRAYS = 32 };

INLINE struct interval hull_of_group(const struct block_grid *blocks, int group)
{
    struct interval own = {FLOAT_INFINITY, -FLOAT_INFINITY};
    TEAM_FOR (i, 0, (block_count(blocks) - group + VOLUME_GROUPS - 1) / VOLUME_GROUPS) {
        struct interval block = blocks->intervals[i * VOLUME_GROUPS + group];
        own.low = lesser(block.low, own.low), own.high = greater(block.high, own.high);
    }
    struct interval hull = {team_least(own.low), -team_least(-own.high)};
    return hull;
}

/* The extremes of the groups, without the `skipped` furthest on either side. */
INLINE struct interval trimmed_extremes(const struct interval *groups, int skipped)
{
    struct interval own = {-FLOAT_INFINITY, FLOAT_INFINITY};
    TEAM_FOR (group, 0, VOLUME_GROUPS) {
        int below = 0, above = 0;
        for (int other = 0; other < VOLUME_GROUPS; other++) {
            below += groups[other].low < groups[group].low;
            above += groups[other].high > groups[group].high;
        }
        own.low = below <= skipped ? greater(own.low, groups[group].low) : own.low;
        own.high = above <= skipped ? lesser(own.high, groups[group].high) : own.high;
    }
    struct interval body = {-team_least(-own.low), team_least(own.high)};
    return body;
}

INLINE struct interval without_strays(const struct interval *groups, struct interval body)
{
    float reach = STRAY_WIDTHS * (body.high - body.low);
    struct interval own = body;
    TEAM_FOR (group, 0, VOLUME_GROUPS) {
        if (groups[group].low >= body.low - reach)
            own.low = lesser(own.low, groups[group].low);
        if (groups[group].high <= body.high + reach)
            own.high = greater(own.high, groups[group].high);
    }
    struct interval range = {team_least(own.low), -team_least(-own.high)};
    return range;
}

/* A constant stands in the middle of its range, and zero at the bottom, as in a picture. */
INLINE struct interval with_width(struct interval range, struct anchor anchor)
{
    if (range.high > range.low)
        return range;
    double value = range.high == range.low ? anchor.origin + range.low / anchor.scale : 0;
    struct interval wide = {anchor_apply(anchor, value < 0 ? 2 * value : 0, false),
                            anchor_apply(anchor, value == 0 ? 1 : fmax(2 * value, 0.0), false)};
    return wide;
}

INLINE struct interval rebased(struct found_range old, struct anchor anchor)
{
    double shift = old.anchor.origin - anchor.origin;
    struct interval interval = {
        saturate_double((shift + old.interval.low / old.anchor.scale) * anchor.scale),
        saturate_double((shift + old.interval.high / old.anchor.scale) * anchor.scale),
    };
    return interval;
}

INLINE void volume_range(const struct volume_range_args *args, int x, int group)
{
    (void)x;
    struct volume_state *memory = args->memory;
    struct interval hull = hull_of_group(&args->blocks, group);
    if (TEAM_MEMBER == 0)
        memory->groups[group] = hull;
    if (!team_is_last(&memory->finished_groups, VOLUME_GROUPS))
        return;
    struct interval extremes = trimmed_extremes(memory->groups, 0);
    struct interval body = trimmed_extremes(memory->groups, MOST_STRAY_GROUPS);
    bool has_body = body.high > body.low && block_count(&args->blocks) >= LEAST_GROUPS_FOR_STRAYS;
    struct interval range = has_body ? without_strays(memory->groups, body) : extremes;
    if (TEAM_MEMBER != 0)
        return;
    struct anchor anchor = volume_anchor_get(&args->anchor);
    range = with_width(range, anchor);
    if (args->continues)
        range = interval_steady(rebased(memory->automatic, anchor), range);
    memory->automatic.anchor = args->report->anchor = anchor;
    memory->automatic.interval = args->report->automatic = range;
    args->report->extremes = extremes;
}

/* Cuts the voxels into `count` runs, and takes some voxel of the one at `index`. */
INLINE float scattered_sample(const struct voxels *voxels, long long total, int index, int count)
{
    long long first = total * index / count, run = total * (index + 1) / count - first;
    long long voxel = first + survey_hash(index) % run, row = voxel / voxels->size[0];
    long long slice = row / voxels->size[1];
    return voxels_sample(voxels,
                         vec4_of((float)(voxel % voxels->size[0]) + 0.5f,
                                 (float)(row % voxels->size[1]) + 0.5f, (float)slice + 0.5f, 0));
}

INLINE void count_part(const struct volume_levels_args *args, struct interval bins, int part)
{
    TEAM_SHARED unsigned counts[HISTOGRAM_BINS];
    TEAM_FOR (bin, 0, HISTOGRAM_BINS)
        counts[bin] = 0;
    team_sync();
    const int *size = args->voxels.size;
    long long total = (long long)size[0] * size[1] * size[2];
    int count = total < HISTOGRAM_MAX_SAMPLES ? (int)total : HISTOGRAM_MAX_SAMPLES;
    TEAM_FOR (i, count * part / VOLUME_HISTOGRAM_PARTS,
              count * (part + 1) / VOLUME_HISTOGRAM_PARTS) {
        float sample = scattered_sample(&args->voxels, total, i, count);
        float place = ramp_at(ramp_over(bins), sample) * HISTOGRAM_BINS;
        if (is_finite(sample))
            team_increment(&counts[(int)clamp_float(place, 0, HISTOGRAM_BINS - 1)]);
    }
    team_sync();
    TEAM_FOR (bin, 0, HISTOGRAM_BINS)
        args->report->counts[part][bin] = counts[bin];
}

INLINE void volume_levels(const struct volume_levels_args *args, int x, int part)
{
    (void)x;
    struct anchor anchor = args->memory->automatic.anchor;
    struct interval automatic = args->memory->automatic.interval, range = automatic;
    if (args->has_range) {
        range.low = anchor_apply(anchor, args->range[0], false);
        range.high = anchor_apply(anchor, args->range[1], false);
    }
    struct interval bins = {lesser(automatic.low, lesser(range.low, range.high)),
                            greater(automatic.high, greater(range.low, range.high))};
    count_part(args, bins, part);
    if (part > 0 || TEAM_MEMBER != 0)
        return;
    args->report->bins = bins;
    args->memory->levels.ramp = ramp_over(range);
    args->memory->levels.isovalue = args->has_isovalue ? anchor_apply(anchor, args->isovalue, false)
                                                       : 0.5f * range.low + 0.5f * range.high;
}

TEAM_KERNEL(volume_range, struct volume_range_args, 1, 1, 1)
TEAM_KERNEL(volume_levels, struct volume_levels_args, 1, 1, 1)
