/* Makes floats for the display from what it cannot read as it lies: wide types, complex numbers,
 * data with gaps, one channel of many, and the difference of two frames. */
#pragma once

#include "kernels/display/survey.h"
#include "kernels/raster.h"

/* What is taken of a complex number. A real number is always taken whole. */
enum complex_part { PART_MAGNITUDE, PART_REAL, PART_IMAGINARY, PART_PHASE };

struct operand {
    struct raster raster;
    double factor; /* brings its values to the display's terms */
    bool has_missing;
    double missing;
};

/* Some channels of `from`, or how far they lie from those of `less`, which is stretched to fit. */
struct expression {
    struct operand from, less;
    bool subtracts;
    int first_channel, channel_count;
    enum complex_part part;
};

/* On the device. It starts as zeros. */
struct anchor_memory {
    struct anchor anchor;
    float exponents[SCAN_GROUPS];
    unsigned finished_groups;
};

/* Chooses an anchor. The origin is the data's median, if the data lies close around that. */
struct anchor_args {
    struct expression expression;
    bool has_origin;
    double origin;
    int groups; /* SCAN_GROUPS to find a scale, which doubles need; otherwise 1 */
    struct anchor_memory *memory;
};

/* Its grid is SCAN_WIDTH by `groups`. */
extern const struct kernel anchor_kernel;

struct convert_args {
    struct expression expression;
    const struct anchor *anchor;       /* or NULL */
    struct plane to[FIELD_MAX_PLANES]; /* one channel of floats each */
};

extern const struct kernel convert_kernel;

INLINE bool operand_lacks(const struct operand *operand, double value)
{
    return operand->has_missing &&
           value_is_missing(value, operand->missing, operand->raster.element);
}
