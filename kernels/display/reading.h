/* Which quantity of the data is shown, and between what limits. */
#pragma once

#include "kernels/maths.h"
#include "kernels/span.h"

enum quantity { READ_RED, READ_GREEN, READ_BLUE, READ_ALPHA, READ_LENGTH, READ_COLOURS };

struct reading {
    enum quantity quantity;
    bool is_log;
};

/* How floats stand for values that a float cannot hold: sample = (value - origin) * scale. On a log
 * scale the origin is 0. */
struct anchor {
    double origin, scale;
    int exponent; /* scale is 2 to the power of this */
};

/* In the reading's terms: samples, with integers as 0..1, or on a log scale their binary
 * logarithms. */
struct interval {
    float low, high;
};

/* Each end has some play, in which it stays where it was, and beyond that is dragged along. So
 * noise does not move it and drift moves it smoothly. After a real change it starts afresh. */
INLINE struct interval interval_steady(struct interval last, struct interval found)
{
    float percent = 0.01f * found.high - 0.01f * found.low;
    if (fabsf(last.low - found.low) > 15 * percent || fabsf(last.high - found.high) > 15 * percent)
        return found;
    struct interval range = {
        clamp_float(last.low, found.low - 5 * percent, found.low + 2 * percent),
        clamp_float(last.high, found.high - 2 * percent, found.high + 5 * percent),
    };
    return range;
}

struct limits {
    const struct interval *found; /* by an earlier kernel; if NULL, the others count */
    struct interval given;
    /* With an anchor, `ends` counts instead of `given`. They are values, or their logarithms. */
    const struct anchor *anchor;
    double ends[2];
    bool is_log;
};

/* The nearest finite float. */
INLINE float saturate_double(double value)
{
    return (float)(value > FLOAT_LARGEST    ? FLOAT_LARGEST
                   : value < -FLOAT_LARGEST ? -FLOAT_LARGEST
                                            : value);
}

/* From a value, or its logarithm, to the reading's terms. */
INLINE float anchor_apply(struct anchor anchor, double value, bool is_log)
{
    return saturate_double(is_log ? value + anchor.exponent
                                  : (value - anchor.origin) * anchor.scale);
}

INLINE struct interval limits_get(const struct limits *limits)
{
    if (limits->found)
        return *limits->found;
    if (!limits->anchor)
        return limits->given;
    struct interval interval = {anchor_apply(*limits->anchor, limits->ends[0], limits->is_log),
                                anchor_apply(*limits->anchor, limits->ends[1], limits->is_log)};
    return interval;
}

/* Maps an interval onto 0..1. It works in halves, since a range's width may overflow. */
struct ramp {
    float half_low, slope;
};

INLINE struct ramp ramp_over(struct interval interval)
{
    struct ramp ramp = {0.5f * interval.low, 1 / (0.5f * interval.high - 0.5f * interval.low)};
    return ramp;
}

INLINE float ramp_at(struct ramp ramp, float value)
{
    return (0.5f * value - ramp.half_low) * ramp.slope;
}

/* How many of a span's first channels hold the quantity after reading_select(). */
INLINE int reading_count(struct reading reading)
{
    return reading.quantity == READ_COLOURS ? 3 : 1;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define READING_FOR(c, reading)                                                                    \
    UNROLLED                                                                                       \
    for (int c = 0; c < 3; c++)                                                                    \
        if (c < reading_count(reading))
// NOLINTEND(bugprone-macro-parentheses)

/* `channels` is the data's. */
INLINE void reading_select(struct reading reading, struct span *span, int channels)
{
    float *first = span->channel[0];
    if (reading.quantity == READ_LENGTH && channels == 1)
        for (int i = 0; i < SPAN; i++)
            first[i] = fabsf(first[i]);
    else if (reading.quantity == READ_LENGTH)
        for (int i = 0; i < SPAN; i++)
            first[i] = vector_length(first[i], span->channel[1][i], span->channel[2][i]);
    UNROLLED
    for (int c = READ_GREEN; c <= READ_ALPHA; c++)
        if (c == (int)reading.quantity)
            for (int i = 0; i < SPAN; i++)
                first[i] = span->channel[c][i];
}

/* Follows reading_select(). What has no logarithm becomes minus infinity. */
INLINE void reading_scale(struct reading reading, struct span *span)
{
    if (reading.is_log)
        READING_FOR (c, reading)
            for (int i = 0; i < SPAN; i++)
                span->channel[c][i] = binary_log(span->channel[c][i]);
}
