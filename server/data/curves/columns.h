/* Reduces a curve to what a chart can draw: a summary for each column of steps. Each keeps its
 * least and greatest sample, so no spike is lost. Columns are a power of two wide and start at a
 * multiple of that, so they stay as they are while the curve grows. */
#pragma once

#include "data/curves/view.h"

struct step_range {
    int64_t first, last;
};

struct columns {
    int64_t width; /* in steps */
    /* In the order of their steps, and none is empty. The nearest sample on each side of the range
     * has one to itself, so that the line reaches the chart's edges. */
    struct summary *items;
    int count;
};

/* Cuts the steps of `range` into at most `most` columns, which is 2 or more. The caller frees
 * `items`. */
struct columns curve_columns(const struct curve_view *curve, struct step_range range, int most);

/* The least step among the samples from that index on, or INT64_MAX if there are none. */
int64_t curve_least_step_since(const struct curve_view *curve, int64_t index);
