#include "data/curves/summary.h"

#include <math.h>

#include "base/memory.h"

static void merge_finite(struct summary *summary, const struct summary *other)
{
    if (!summary->finite_count || other->low.value < summary->low.value)
        summary->low = other->low;
    if (!summary->finite_count || other->high.value > summary->high.value)
        summary->high = other->high;
    summary->finite_count += other->finite_count;
    /* A weighted mean cannot overflow as a sum can, but its rounding may leave the range. */
    double weight = (double)other->finite_count / summary->finite_count;
    double mean = summary->mean * (1 - weight) + other->mean * weight;
    summary->mean = MIN(MAX(mean, summary->low.value), summary->high.value);
}

void summary_merge(struct summary *summary, const struct summary *other)
{
    if (!summary_count(other))
        return;
    if (!summary_count(summary)) {
        *summary = *other;
        return;
    }
    summary->first_step = MIN(summary->first_step, other->first_step);
    summary->last_step = MAX(summary->last_step, other->last_step);
    if (other->finite_count)
        merge_finite(summary, other);
    if (!summary->nonfinite_count)
        summary->nonfinite = other->nonfinite;
    summary->nonfinite_count += other->nonfinite_count;
}

void summary_add(struct summary *summary, struct sample sample)
{
    struct summary one = {sample.step, sample.step};
    if (isfinite(sample.value)) {
        one.finite_count = 1;
        one.low = one.high = sample;
        one.mean = sample.value;
    } else {
        one.nonfinite_count = 1;
        one.nonfinite = sample;
    }
    summary_merge(summary, &one);
}
