/* The automatic range, in one launch and with no sorting.
 *
 * Each team finds the extremes of one group of samples from all over the data. A few wild pixels
 * spoil a few groups, so the medians of the groups' extremes bound the body of the data. The range
 * runs to the furthest extremes that are no more than the body's width outside it. */
#include "kernels/display/survey.h"
#include "kernels/team.h"

INLINE struct interval nothing(void)
{
    struct interval empty = {FLOAT_INFINITY, -FLOAT_INFINITY};
    return empty;
}

INLINE bool has_width(struct interval interval)
{
    return interval.high > interval.low;
}

INLINE struct interval team_hull(struct interval own)
{
    struct interval hull = {team_least(own.low), -team_least(-own.high)};
    return hull;
}

/* What each position in a span has seen. Kept apart, they vectorise. */
struct extremes {
    float low[SPAN], high[SPAN];
};

INLINE void extremes_clear(struct extremes *seen)
{
    for (int i = 0; i < SPAN; i++)
        seen->low[i] = nothing().low, seen->high[i] = nothing().high;
}

INLINE void extremes_add(struct extremes *seen, const struct range_args *args, struct span *span)
{
    struct reading reading = args->from.reading;
    reading_select(reading, span, field_channels(&args->from));
    reading_scale(reading, span);
    READING_FOR (c, reading)
        for (int i = 0; i < SPAN; i++) {
            float value = span->channel[c][i];
            seen->low[i] = lesser(is_finite(value) ? value : nothing().low, seen->low[i]);
            seen->high[i] = greater(is_finite(value) ? value : nothing().high, seen->high[i]);
        }
}

INLINE struct interval extremes_gather(const struct extremes *seen)
{
    struct interval own = nothing();
    for (int i = 0; i < SPAN; i++)
        own.low = lesser(own.low, seen->low[i]), own.high = greater(own.high, seen->high[i]);
    return team_hull(own);
}

/* The data is cut into bands, and each group has one sample in each. */
INLINE void sample_group(const struct range_args *args, int group, struct extremes *seen)
{
    /* The GPU hides the wait for memory with threads, so each of its threads takes one sample. */
    enum { BATCH = TEAM_SIZE > 1 ? 1 : SPAN };
    TEAM_FOR (batch, 0, (args->group_size + BATCH - 1) / BATCH) {
        struct span span;
        for (int i = 0; i < BATCH; i++) {
            unsigned band = clamp_int(batch * BATCH + i, 0, args->group_size - 1);
            unsigned index = band * args->groups + (survey_hash(band) / 2 + group) % args->groups;
            span_set(&span, i, survey_sample(&args->from, index, args->groups * args->group_size));
        }
        for (int i = BATCH; i < SPAN; i++)
            span_set(&span, i, span_get(&span, 0));
        extremes_add(seen, args, &span);
    }
}

INLINE void scan_rows(const struct range_args *args, int group, struct extremes *seen)
{
    struct shape shape = args->from.plane.shape;
    TEAM_FOR (index, 0, scan_span_count(shape.width, shape.height, group, args->groups)) {
        struct span span;
        scan_load(&span, &args->from, scan_spot(shape.width, group, args->groups, index));
        extremes_add(seen, args, &span);
    }
}

/* Every group is drawn alike, so this many give the medians. Ranking them takes the square. */
enum { BODY_GROUPS = 64 };

/* The medians of the extremes of those groups that are not flat. Empty if most groups are. */
INLINE struct interval find_body(const struct interval *sampled, int groups)
{
    TEAM_SHARED float low[BODY_GROUPS], high[BODY_GROUPS];
    groups = clamp_int(groups, 1, BODY_GROUPS);
    TEAM_FOR (group, 0, BODY_GROUPS) {
        struct interval own =
            group < groups && has_width(sampled[group]) ? sampled[group] : nothing();
        low[group] = own.low, high[group] = own.high;
    }
    team_sync();
    struct interval inner = nothing(); /* the least `high` and greatest `low` in the outer halves */
    TEAM_FOR (group, 0, groups) {
        int lively = 0, below = 0, above = 0;
        for (int other = 0; other < BODY_GROUPS; other++) {
            lively += high[other] > low[other];
            below += low[other] < low[group];
            above += high[other] > high[group];
        }
        if (8 * lively >= groups && 2 * above < lively)
            inner.low = lesser(inner.low, high[group]);
        if (8 * lively >= groups && 2 * below < lively)
            inner.high = greater(inner.high, low[group]);
    }
    inner = team_hull(inner);
    struct interval body = {inner.high, inner.low};
    return is_finite(body.low) ? body : nothing();
}

/* Data that is nearly all one value has no body, and what stands out of it is what matters. */
INLINE struct interval find_extremes(const struct range_args *args)
{
    struct interval body = find_body(args->memory->sampled, args->groups), own = nothing();
    bool has_body = has_width(body);
    float width = body.high - body.low;
    TEAM_FOR (group, 0, args->groups) {
        struct interval seen = (has_body ? args->memory->sampled : args->memory->scanned)[group];
        if (!has_body || seen.low >= body.low - width)
            own.low = lesser(own.low, seen.low);
        if (!has_body || seen.high <= body.high + width)
            own.high = greater(own.high, seen.high);
    }
    return team_hull(own);
}

/* `unit` is where the values 0 and 1 lie. */
INLINE struct interval apply_rule(struct interval range, enum range_rule rule, struct interval unit)
{
    float zero = unit.low;
    if (rule == RANGE_FROM_ZERO)
        range.low = zero;
    if (rule == RANGE_ABOUT_ZERO && range.low < zero && range.high > zero) {
        float reach = greater(range.high - zero, zero - range.low);
        range.low = zero - reach, range.high = zero + reach;
    }
    if (!has_width(range)) { /* a constant stands in the middle, and zero at the bottom */
        float twice = clamp_float(2 * range.high - zero, -FLOAT_LARGEST, FLOAT_LARGEST);
        range.low = lesser(twice, zero);
        range.high = twice == zero ? unit.high : greater(twice, zero);
    }
    return range;
}

/* From the terms of an earlier anchor to those of this one. */
INLINE float rebase(float end, struct anchor old, struct anchor anchor, bool is_log)
{
    if (is_log)
        return end + (float)(anchor.exponent - old.exponent);
    return saturate_double((old.origin - anchor.origin + end / old.scale) * anchor.scale);
}

INLINE struct found_range choose_range(const struct range_args *args, struct interval found)
{
    struct found_range last = args->memory->range, range = {{0, 1}, field_anchor(&args->from)};
    bool is_log = args->from.reading.is_log;
    if (args->from.anchor) {
        range.interval.low = anchor_apply(range.anchor, 0, is_log);
        range.interval.high = anchor_apply(range.anchor, 1, is_log);
    }
    struct interval unit = range.interval;
    if (found.high < found.low ||
        (args->rule == RANGE_UNIT_IF_INSIDE && found.low >= unit.low && found.high <= unit.high))
        return range;
    range.interval = apply_rule(found, args->rule, unit);
    if (args->continues && args->from.anchor) {
        last.interval.low = rebase(last.interval.low, last.anchor, range.anchor, is_log);
        last.interval.high = rebase(last.interval.high, last.anchor, range.anchor, is_log);
    }
    if (args->continues)
        range.interval = interval_steady(last.interval, range.interval);
    return range;
}

INLINE void range(const struct range_args *args, int x, int group)
{
    (void)x;
    struct extremes seen;
    extremes_clear(&seen);
    sample_group(args, group, &seen);
    struct interval sampled = extremes_gather(&seen), scanned = sampled;
    if (!has_width(sampled)) { /* samples can miss a few bright pixels on a plain ground */
        scan_rows(args, group, &seen);
        scanned = extremes_gather(&seen);
    }
    if (TEAM_MEMBER == 0) {
        args->memory->sampled[group] = sampled;
        args->memory->scanned[group] = scanned;
    }
    if (!team_is_last(&args->memory->finished_groups, args->groups))
        return;
    struct interval found = find_extremes(args);
    if (TEAM_MEMBER == 0)
        *args->report = args->memory->range = choose_range(args, found);
}

TEAM_KERNEL(range, struct range_args, 1, 1, 1)
