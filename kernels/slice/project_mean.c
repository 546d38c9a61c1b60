/* Mean projections, added up in double. */
#include "kernels/slice/project.h"

INLINE void add(const struct project_args *args, double *sum, double *count,
                const unsigned char *at, enum element element)
{
    /* A complex array comes here as its parts. Saying so keeps GCC from warning of 16 bytes. */
    unsigned long long bits = element_bits(at, clamp_int(element_bytes(element), 1, 8), false);
    double value = element_decode(bits, element);
    bool counts =
        !isnan(value) & !(args->has_missing & (((bits ^ args->missing) & args->missing_mask) == 0));
    *sum += counts ? value : 0;
    *count += counts;
}

/* Stores `length` means; that of nothing is NaN. Each choice is made outside its loop: GCC 12
 * vectorises a conditional strided store by reading and rewriting what lies there, and beside a
 * float that is another thread's result. */
INLINE void store(const struct project_args *args, unsigned char *to, int length, double *sums,
                  double *counts)
{
    bool is_double = element_is_wide(args->element);
    long long stride = args->axes[0].to_stride;
    for (int i = 0; args->totals && i < length; i++) {
        struct total *total = &args->totals[(to + i * stride - args->to) / (is_double ? 8 : 4)];
        sums[i] = total->sum += sums[i];
        counts[i] = total->count += counts[i];
    }
    if (is_double)
        for (int i = 0; i < length; i++)
            *(double *)(to + i * stride) = sums[i] / counts[i];
    else
        for (int i = 0; i < length; i++)
            *(float *)(to + i * stride) = (float)(sums[i] / counts[i]);
}

INLINE void mean_along(const struct project_args *args, struct project_item item,
                       enum element element)
{
    double sum = 0, count = 0;
    for (long long z = item.lane; z < args->depth; z += LANES)
        add(args, &sum, &count, item.from + z * args->depth_stride, element);
    for (int distance = LANES / 2; distance > 0; distance /= 2) {
        sum += FROM_OTHER_LANE(sum, distance);
        count += FROM_OTHER_LANE(count, distance);
    }
    if (item.lane == 0)
        store(args, item.to, 1, &sum, &count);
}

INLINE void mean_across(const struct project_args *args, struct project_item item,
                        enum element element)
{
    const struct kept_axis *fastest = &args->axes[0];
    int length = clamp_int(item.count, 1, MEAN_RUN);
    double sums[MEAN_RUN] = {0}, counts[MEAN_RUN] = {0};
    for (int z = 0; z < args->depth; z++)
        for (int i = 0; i < length; i++)
            add(args, &sums[i], &counts[i],
                item.from + z * args->depth_stride + i * fastest->from_stride, element);
    store(args, item.to, length, sums, counts);
}

INLINE void mean_of(const struct project_args *args, struct project_item item, enum element element)
{
    if (args->is_along)
        mean_along(args, item, element);
    else
        mean_across(args, item, element);
}

/* The usual types are constants, which leaves their loops with no choices. */
INLINE void project_mean(const struct project_args *args, int x, int y)
{
    struct project_item item = project_item(args, x, y);
    if (item.count == 0)
        return;
    if (args->element == ELEMENT_U8)
        mean_of(args, item, ELEMENT_U8);
    else if (args->element == ELEMENT_U16)
        mean_of(args, item, ELEMENT_U16);
    else if (args->element == ELEMENT_F32)
        mean_of(args, item, ELEMENT_F32);
    else
        mean_of(args, item, args->element);
}

PIXEL_KERNEL(project_mean, struct project_args)

INLINE void mean_of_totals(const struct totals_args *args, int x, int y)
{
    (void)y;
    double sum = 0, count = 0;
    for (int piece = 0; piece < args->pieces; piece++) {
        sum += args->totals[piece * args->count + x].sum;
        count += args->totals[piece * args->count + x].count;
    }
    if (args->is_double)
        ((double *)args->to)[x] = sum / count;
    else
        ((float *)args->to)[x] = (float)(sum / count);
}

PIXEL_KERNEL(mean_of_totals, struct totals_args)
