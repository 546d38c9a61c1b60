/* A volume's automatic range, its histogram, and the range in use. */
#pragma once

#include "kernels/display/survey.h"
#include "kernels/volume/load.h"

/* A team finds the extremes of one group of blocks: those whose index leaves one remainder. The
 * number of groups is prime, so that neighbouring blocks fall in different ones. */
enum { VOLUME_GROUPS = 61, VOLUME_HISTOGRAM_PARTS = 16 };

/* What rays need, in terms of samples. */
struct volume_levels {
    struct ramp ramp; /* over the range in use */
    float isovalue;
};

/* On the device, from one launch to the next. It starts as zeros. */
struct volume_state {
    struct magnitudes magnitudes;
    struct interval groups[VOLUME_GROUPS];
    unsigned finished_groups;
    struct found_range automatic;
    struct volume_levels levels;
};

/* For the host. The intervals are of samples. */
struct volume_report {
    struct anchor anchor;
    struct interval extremes, automatic, bins;
    unsigned counts[VOLUME_HISTOGRAM_PARTS][HISTOGRAM_BINS]; /* to be added up */
};

struct volume_range_args {
    struct block_grid blocks;
    struct volume_anchor anchor;
    bool continues; /* the last range was of an earlier frame of the same data */
    struct volume_state *memory;
    struct volume_report *report;
};

/* Finds the automatic range. Its grid is 1 by VOLUME_GROUPS. */
extern const struct kernel volume_range_kernel;

struct volume_levels_args {
    struct voxels voxels;
    bool has_range, has_isovalue; /* if not, the automatic range counts; and the range's middle */
    double range[2], isovalue;    /* true values */
    struct volume_state *memory;
    struct volume_report *report;
};

/* Runs after volume_range_kernel. It sets the levels, and counts a histogram whose bins span both
 * the automatic range and the one in use. Its grid is 1 by VOLUME_HISTOGRAM_PARTS. */
extern const struct kernel volume_levels_kernel;
