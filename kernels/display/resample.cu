/* The GPU gathers for each pixel by itself, and its caches share the reads between neighbours. */
#include "kernels/display/resample.h"

INLINE void nearest(const struct resample_args *args, int x, int y)
{
    vec4 value = plane_load(&args->from, centre_of(args->x, x, args->from.shape.width),
                            centre_of(args->y, y, args->from.shape.height));
    plane_store(&args->to, args->x.first + x, args->y.first + y, value);
}

PIXEL_KERNEL(nearest, struct resample_args)

INLINE vec4 load_weighted(const struct plane *from, int x, int y, bool multiplies_by_alpha)
{
    vec4 value = plane_load(from, x, y);
    if (from->shape.channels < 4 || !multiplies_by_alpha)
        return value;
    float alpha = clamp_float(value[3], 0, 1);
    value[3] = 1;
    return value * alpha;
}

/* Summing departures from the first sample keeps a constant exact, and small detail on a large
 * offset. */
INLINE void find_mean(const struct resample_args *args, struct footprint across,
                      struct footprint down, vec4 *mean, int channels, enum sample_type type)
{
    struct plane from = args->from;
    from.shape.channels = channels, from.shape.type = type;
    int left = across.begin >> WEIGHT_BITS, top = down.begin >> WEIGHT_BITS;
    float share = 1 / ((float)(across.end - across.begin) * (float)(down.end - down.begin));
    vec4 first = load_weighted(&from, left, top, args->multiplies_by_alpha);
    vec4 sum = vec4_of(0, 0, 0, 0);
    for (int y = top; y * WEIGHT_UNIT < down.end; y++) {
        float row_share = share * overlap(down, y);
        for (int x = left; x * WEIGHT_UNIT < across.end; x++)
            sum = sum + (load_weighted(&from, x, y, args->multiplies_by_alpha) - first) *
                            (row_share * overlap(across, x));
    }
    *mean = first + sum;
}

INLINE void average(const struct resample_args *args, int x, int y)
{
    struct footprint across = footprint_of(args->x, x, args->from.shape.width);
    struct footprint down = footprint_of(args->y, y, args->from.shape.height);
    vec4 mean;
    WITH_FORMAT(args->from.shape, find_mean, args, across, down, &mean);
    if (args->divides_by_alpha && mean[3] > 0)
        mean = mean / vec4_of(mean[3], mean[3], mean[3], 1);
    plane_store(&args->to, args->x.first + x, args->y.first + y, mean);
}

PIXEL_KERNEL(average, struct resample_args)
