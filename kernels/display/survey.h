/* Statistics of the data. Most come from a fixed scatter of its pixels, so their cost does not grow
 * with its size, and small data is seen whole. */
#pragma once

#include "kernels/display/field.h"

enum { RANGE_MAX_GROUPS = 256, RANGE_MAX_GROUP_SIZE = 128 };

/* What is made of the extremes that were found. */
enum range_rule { RANGE_AS_FOUND, RANGE_UNIT_IF_INSIDE, RANGE_FROM_ZERO, RANGE_ABOUT_ZERO };

/* An interval, with what it takes to turn it into values. */
struct found_range {
    struct interval interval;
    struct anchor anchor;
};

/* The two least and the two greatest of some different values. Infinite where there are none. */
struct ends {
    float low, second_low, second_high, high;
};

/* On the device, from one launch to the next. It starts as zeros. */
struct survey_memory {
    struct found_range range;
    struct interval sampled[RANGE_MAX_GROUPS], scanned[RANGE_MAX_GROUPS];
    struct ends ends[RANGE_MAX_GROUPS];
    unsigned finished_groups;
};

struct range_args {
    struct field from;
    enum range_rule rule;
    int groups, group_size;
    bool continues; /* the last range was of an earlier frame, read the same way */
    struct survey_memory *memory;
    struct found_range *report; /* a copy of the range, for the host */
};

/* Its grid is 1 by `groups`. */
extern const struct kernel range_kernel;

/* Kernels that read every pixel have a grid of this size, which the CPU spreads over its cores. */
enum { SCAN_WIDTH = 64, SCAN_GROUPS = RANGE_MAX_GROUPS };

/* For one channel of integers. Where they turn out to be the classes of a mask, the range becomes
 * one that keeps them apart. Otherwise it stays, or for bytes becomes black to white. */
struct classes_args {
    struct field from;
    float unit; /* what 1.0 is stored as */
    int groups; /* up to SCAN_GROUPS. Each takes the same samples first, so the CPU wants few */
    struct survey_memory *memory;
    struct found_range *report;
};

enum { CLASSES_CPU_GROUPS = 8, CLASSES_WIDTH = SCAN_WIDTH * SCAN_GROUPS / CLASSES_CPU_GROUPS };

/* Takes samples, and scans if they call for it. Its grid is CLASSES_WIDTH by `groups`. */
extern const struct kernel classes_kernel;

/* A scan for the least and greatest finite values, never as logarithms. */
struct extremes_args {
    struct field from;
    struct survey_memory *memory;
    struct found_range *report;
};

extern const struct kernel extremes_kernel;

enum { HISTOGRAM_BINS = 256, HISTOGRAM_PARTS = 32, HISTOGRAM_MAX_SAMPLES = 1 << 16 };

struct histogram_part {
    unsigned counts[3][HISTOGRAM_BINS];
};

struct histogram {
    struct found_range bins;
    struct histogram_part parts[HISTOGRAM_PARTS]; /* for the host to add up */
};

/* The bins span both limits. Values past them count in the outermost bins, and those that are not
 * finite in none. */
struct histogram_args {
    struct field from;
    struct limits limits[2];
    int samples;
    struct histogram *report;
};

/* Its grid is 1 by HISTOGRAM_PARTS. */
extern const struct kernel histogram_kernel;

INLINE unsigned survey_hash(unsigned value)
{
    value = (value ^ value >> 16) * 0x9e3779b1u + 1;
    value = (value ^ value >> 15) * 0x85ebca6bu;
    return value ^ value >> 13;
}

struct spot {
    int x, y;
};

/* Cuts the pixels, row after row, into `count` runs, and picks some pixel of the one at `index`.
 * A regular lattice would miss regular patterns. There are at most 65,536 runs. */
INLINE struct spot survey_spot(unsigned width, unsigned height, unsigned index, unsigned count)
{
    /* index * pixels / count, in 32 bits: the GPU divides longer numbers slowly. */
    unsigned whole = width * height / count, rest = width * height % count;
    unsigned pixel = index * whole + index * rest / count;
    unsigned run = whole + (index * rest % count + rest >= count);
    pixel += (unsigned)((unsigned long long)survey_hash(index) * run >> 32);
    struct spot spot = {(int)(pixel % width), (int)(pixel / width)};
    return spot;
}

INLINE vec4 survey_load(const struct field *field, int x, int y)
{
    float none = bits_float(MISSING_BITS);
    bool is_empty = x >= field->empty.left && y >= field->empty.top;
    return is_empty ? vec4_of(none, none, none, none) : field_load_pixel(field, x, y);
}

INLINE vec4 survey_sample(const struct field *field, unsigned index, unsigned count)
{
    struct spot at = survey_spot(field->plane.shape.width, field->plane.shape.height, index, count);
    return survey_load(field, at.x, at.y);
}

/* A scan's group has every `groups`th row. This is how many spans that makes. */
INLINE int scan_span_count(int width, int height, int group, int groups)
{
    return (width + SPAN - 1) / SPAN * ((height - group + groups - 1) / groups);
}

INLINE struct spot scan_spot(int width, int group, int groups, int index)
{
    int across = (width + SPAN - 1) / SPAN;
    struct spot spot = {index % across * SPAN, index / across * groups + group};
    return spot;
}

INLINE void scan_load(struct span *span, const struct field *field, struct spot at)
{
    field_load(span, field, at.x, at.y);
    if (at.y >= field->empty.top)
        for (int c = 0; c < 4; c++)
            for (int i = 0; i < SPAN; i++)
                span->channel[c][i] =
                    at.x + i >= field->empty.left ? bits_float(MISSING_BITS) : span->channel[c][i];
}
