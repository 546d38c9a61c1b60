/* Statistics of the data, from a fixed scatter of its pixels: their cost does not grow with its
 * size, and small data is seen whole. */
#pragma once

#include "kernels/display/reading.h"

enum { RANGE_MAX_GROUPS = 256, RANGE_MAX_GROUP_SIZE = 128 };

/* What is made of the extremes that were found. */
enum range_rule { RANGE_AS_FOUND, RANGE_UNIT_IF_INSIDE, RANGE_FROM_ZERO, RANGE_ABOUT_ZERO };

/* On the device, from one launch to the next. It starts as zeros. */
struct range_memory {
    struct interval range;
    struct interval sampled[RANGE_MAX_GROUPS], scanned[RANGE_MAX_GROUPS];
    unsigned finished_groups;
};

struct range_args {
    struct plane from;
    struct reading reading;
    enum range_rule rule;
    int groups, group_size;
    bool continues; /* the last range was of an earlier frame, read the same way */
    struct range_memory *memory;
    struct interval *report; /* a copy of the range, for the host */
};

/* Its grid is 1 by `groups`. */
extern const struct kernel range_kernel;

enum { HISTOGRAM_BINS = 256, HISTOGRAM_PARTS = 32, HISTOGRAM_MAX_SAMPLES = 1 << 16 };

struct histogram_part {
    unsigned counts[3][HISTOGRAM_BINS];
};

/* Values past the limits count in the outermost bins, and those that are not finite in none. */
struct histogram_args {
    struct plane from;
    struct reading reading;
    struct limits limits;
    int samples;
    struct histogram_part *parts; /* for the host to add up */
};

/* Its grid is 1 by HISTOGRAM_PARTS. */
extern const struct kernel histogram_kernel;

INLINE unsigned survey_hash(unsigned value)
{
    value = (value ^ value >> 16) * 0x9e3779b1u + 1;
    value = (value ^ value >> 15) * 0x85ebca6bu;
    return value ^ value >> 13;
}

/* Cuts the pixels, row after row, into `count` runs, and loads some pixel of the one at `index`.
 * A regular lattice would miss regular patterns. */
INLINE vec4 survey_sample(const struct plane *plane, unsigned index, unsigned count)
{
    unsigned width = plane->shape.width;
    unsigned long long pixels = (unsigned long long)width * plane->shape.height;
    unsigned pixel = (unsigned)(index * pixels / count);
    unsigned run = (unsigned)((index + 1) * pixels / count) - pixel;
    pixel += (unsigned)((unsigned long long)survey_hash(index) * run >> 32);
    return plane_load(plane, (int)(pixel % width), (int)(pixel / width));
}
