/* Scans for the outermost values: the data's true extremes, and the range of a mask's classes. */
#include "kernels/display/survey.h"
#include "kernels/team.h"

enum {
    CENSUS_SAMPLES = 1024,
    CENSUS_ROUNDS = 4,
    CLASS_SPREAD = 64, /* classes lie closer together than this */
    FEW_CLASSES = 10,  /* bytes up to this need not be patchy: as a photo they would be black */
};

INLINE struct ends no_ends(void)
{
    struct ends none = {FLOAT_INFINITY, FLOAT_INFINITY, -FLOAT_INFINITY, -FLOAT_INFINITY};
    return none;
}

/* NaN changes nothing. */
INLINE void keep_least_two(float *least, float *second, float value)
{
    float loser = value < *least ? *least : value > *least ? value : FLOAT_INFINITY;
    *second = lesser(loser, *second);
    *least = lesser(value, *least);
}

/* What each position in a span has seen, with the greatest as the least of the negatives. Kept
 * apart, they vectorise. */
struct seen {
    float least[2][SPAN], second[2][SPAN];
};

INLINE void seen_clear(struct seen *seen)
{
    for (int side = 0; side < 2; side++)
        for (int i = 0; i < SPAN; i++)
            seen->least[side][i] = seen->second[side][i] = FLOAT_INFINITY;
}

INLINE void seen_add(struct seen *seen, int i, float value)
{
    value = is_finite(value) ? value : bits_float(MISSING_BITS);
    keep_least_two(&seen->least[0][i], &seen->second[0][i], value);
    keep_least_two(&seen->least[1][i], &seen->second[1][i], -value);
}

INLINE struct ends seen_gather(const struct seen *seen)
{
    float least[2], second[2];
    UNROLLED
    for (int side = 0; side < 2; side++) {
        float own = FLOAT_INFINITY, own_second = FLOAT_INFINITY;
        for (int i = 0; i < SPAN; i++) {
            keep_least_two(&own, &own_second, seen->least[side][i]);
            keep_least_two(&own, &own_second, seen->second[side][i]);
        }
        least[side] = team_least(own);
        second[side] = team_least(own > least[side] ? own : own_second);
    }
    struct ends ends = {least[0], second[0], -second[1], -least[1]};
    return ends;
}

/* True in the team that finishes last, which gets the ends of the whole field. */
INLINE bool scan(const struct field *field, struct survey_memory *memory, int group, int groups,
                 struct ends *ends)
{
    struct shape shape = field->plane.shape;
    struct seen seen;
    seen_clear(&seen);
    TEAM_FOR (index, 0, scan_span_count(shape.width, shape.height, group, groups)) {
        struct span span;
        scan_load(&span, field, scan_spot(shape.width, group, groups, index));
        reading_select(field->reading, &span, field_channels(field));
        READING_FOR (c, field->reading)
            for (int i = 0; i < SPAN; i++)
                seen_add(&seen, i, span.channel[c][i]);
    }
    *ends = group < shape.height ? seen_gather(&seen) : no_ends();
    if (TEAM_MEMBER == 0)
        memory->ends[group] = *ends;
    if (!team_is_last(&memory->finished_groups, groups))
        return false;
    TEAM_FOR (other, 0, groups) {
        struct ends theirs = memory->ends[other];
        seen_add(&seen, 0, theirs.low), seen_add(&seen, 0, theirs.second_low);
        seen_add(&seen, 0, theirs.high), seen_add(&seen, 0, theirs.second_high);
    }
    *ends = seen_gather(&seen);
    return true;
}

INLINE void extremes(const struct extremes_args *args, int x, int group)
{
    (void)x;
    struct ends ends;
    if (scan(&args->from, args->memory, group, SCAN_GROUPS, &ends) && TEAM_MEMBER == 0) {
        struct found_range found = {{ends.low, ends.high}, field_anchor(&args->from)};
        *args->report = found;
    }
}

TEAM_KERNEL(extremes, struct extremes_args, SCAN_WIDTH, 1, SCAN_WIDTH)

INLINE void set_range(const struct classes_args *args, float low, float high)
{
    struct found_range found = {{low, high}, field_anchor(&args->from)};
    *args->report = args->memory->range = found;
}

/* How the sampled pixels compare with a neighbour each. */
struct grain {
    unsigned changes, single_steps; /* those that differ; those that differ by one level */
    unsigned lit, lit_changes;      /* those above 0; those of them that differ */
};

INLINE void grain_add(struct grain *grain, float value, float next, float unit)
{
    float step = fabsf(value - next) * unit;
    if (step > 0)
        team_increment(&grain->changes);
    if (step > 0 && step < 1.5f)
        team_increment(&grain->single_steps);
    if (value > 0)
        team_increment(&grain->lit);
    if (value > 0 && step > 0)
        team_increment(&grain->lit_changes);
}

/* A nearly black photo has as few levels as a mask. But it is either speckled with noise, or shaded
 * one level at a time, while a mask's classes are solid and meet in any order. */
INLINE bool is_dark_photo(const struct grain *grain, bool is_patchy, float top)
{
    bool is_noise = top > 1.5f && grain->lit >= 16 && 2 * grain->lit_changes > grain->lit;
    bool is_shaded = top > (is_patchy ? FEW_CLASSES : 2) + 0.5f && grain->changes >= 4 &&
                     4 * grain->single_steps >= 3 * grain->changes;
    return is_noise || is_shaded;
}

INLINE bool is_bytes(const struct classes_args *args)
{
    return args->unit == 255;
}

/* In levels, without the outermost values, which may mark what is to be ignored. */
INLINE float spread_of(const struct classes_args *args, struct ends ends)
{
    float top = ends.high == 1 ? ends.second_high : ends.high;
    return (is_bytes(args) ? top : ends.second_high - ends.second_low) * args->unit;
}

INLINE void take_samples(const struct classes_args *args, int round, struct seen *seen,
                         struct grain *grain)
{
    const struct field *from = &args->from;
    struct shape shape = from->plane.shape;
    TEAM_FOR (i, 0, CENSUS_SAMPLES / CENSUS_ROUNDS) {
        int index = CENSUS_ROUNDS * i + round;
        struct spot at = survey_spot(shape.width, shape.height, index, CENSUS_SAMPLES);
        float value = survey_load(from, at.x, at.y)[0];
        float next = survey_load(from, clamp_int(at.x + index % 2, 0, shape.width - 1),
                                 clamp_int(at.y + 1 - index % 2, 0, shape.height - 1))[0];
        seen_add(seen, 0, value);
        grain_add(grain, value, next, args->unit);
    }
}

/* Judges from samples how far apart the classes may lie, in levels. Returns 0 if the data is no
 * mask, which for a photo is clear after the first round. A mask is patchy: nine pixels in ten
 * equal their neighbour. */
INLINE float census(const struct classes_args *args)
{
    TEAM_SHARED struct grain grain;
    if (TEAM_MEMBER == 0)
        grain.changes = grain.single_steps = grain.lit = grain.lit_changes = 0;
    team_sync();
    struct seen seen;
    seen_clear(&seen);
    float spread = 0;
    for (int round = 0; round < CENSUS_ROUNDS && spread < CLASS_SPREAD - 0.5f; round++) {
        take_samples(args, round, &seen, &grain);
        spread = spread_of(args, seen_gather(&seen));
    }
    bool is_patchy = 10 * grain.changes <= CENSUS_SAMPLES;
    float most = is_patchy ? CLASS_SPREAD - 0.5f : FEW_CLASSES + 0.5f;
    bool may_be_mask = is_bytes(args) ? !is_dark_photo(&grain, is_patchy, spread) : is_patchy;
    return may_be_mask && spread < most ? most : 0;
}

/* Where the range should end, which starts at `start` and is to show `last` and `next_to_last`.
 * Masks mark what is to be ignored with one far value, such as 255 or -100. That one is clipped,
 * and the range goes a little past the others so that it keeps a shade of its own. */
INLINE float range_end(float start, float next_to_last, float last, float step)
{
    float near = next_to_last - start;
    bool is_far = near > 0 && last - next_to_last > 2 * near && last - start >= CLASS_SPREAD * step;
    return is_far ? next_to_last + step * ceilf(near / step / 4 - 0.1f) : last;
}

INLINE void set_class_range(const struct classes_args *args, struct ends ends, float most_spread)
{
    float step = 1 / args->unit;
    if (is_bytes(args)) {
        bool is_mask =
            ends.high > ends.low && ends.low <= step && spread_of(args, ends) < most_spread;
        set_range(args, 0, is_mask ? range_end(0, ends.second_high, ends.high, step) : 1);
    } else if (ends.high > ends.low) {
        float low = -range_end(-ends.second_high, -ends.second_low, -ends.low, step);
        float high = range_end(low, ends.second_high, ends.high, step);
        set_range(args, -range_end(-high, -ends.second_low, -ends.low, step), high);
    }
}

/* Every team takes the same census, which is quicker than a launch of its own. */
INLINE void classes(const struct classes_args *args, int x, int group)
{
    (void)x;
    float most_spread = census(args);
    struct ends ends;
    if (most_spread == 0) {
        if (is_bytes(args) && group == 0 && TEAM_MEMBER == 0)
            set_range(args, 0, 1);
    } else if (scan(&args->from, args->memory, group, args->groups, &ends) && TEAM_MEMBER == 0) {
        set_class_range(args, ends, most_spread);
    }
}

TEAM_KERNEL(classes, struct classes_args, CLASSES_WIDTH, 1, CLASSES_WIDTH)
