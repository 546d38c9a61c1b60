/* What a chart needs to know of many samples, so that it need not be sent them all. */
#pragma once

#include "data/curves.h"

/* All zeros stands for no samples. */
struct summary {
    int64_t first_step, last_step; /* the least and the greatest */
    uint32_t finite_count, nonfinite_count;
    struct sample low, high; /* of the finite ones, as the mean is */
    double mean;
    struct sample nonfinite; /* the first NaN or infinity */
};

static inline uint32_t summary_count(const struct summary *summary)
{
    return summary->finite_count + summary->nonfinite_count;
}

void summary_merge(struct summary *summary, const struct summary *other);
void summary_add(struct summary *summary, struct sample sample);
