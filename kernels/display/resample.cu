/* The GPU gathers for each pixel by itself, and its caches share the reads between neighbours. */
#include "kernels/display/resample.h"

INLINE void nearest(const struct resample_args *args, int x, int y)
{
    vec4 value = plane_load(&args->from.plane, centre_of(args->x, x, args->from.plane.shape.width),
                            centre_of(args->y, y, args->from.plane.shape.height));
    plane_store(&args->to, args->x.first + x, args->y.first + y, value);
}

PIXEL_KERNEL(nearest, struct resample_args)

INLINE vec4 load_weighted(const struct field *from, int x, int y, bool multiplies_by_alpha)
{
    vec4 value = field_load_pixel(from, x, y);
    if (from->plane.shape.channels < 4 || !multiplies_by_alpha)
        return value;
    float alpha = clamp_float(value[3], 0, 1);
    value[3] = 1;
    return value * alpha;
}

/* Summing departures from the first sample keeps a constant exact, and small detail on a large
 * offset. */
INLINE void find_mean(const struct resample_args *args, struct footprint across,
                      struct footprint down, vec4 *mean, int planes, int channels,
                      enum sample_type type)
{
    struct field from = args->from;
    from.plane_count = planes, from.plane.shape.channels = channels, from.plane.shape.type = type;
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
    struct footprint across = footprint_of(args->x, x, args->from.plane.shape.width);
    struct footprint down = footprint_of(args->y, y, args->from.plane.shape.height);
    vec4 mean;
    struct shape shape = args->from.plane.shape;
    if (args->from.plane_count == 1)
        WITH_FORMAT(shape, find_mean, args, across, down, &mean, 1);
    else if (args->from.plane_count == 3 && shape.type == SAMPLE_F32)
        find_mean(args, across, down, &mean, 3, 1, SAMPLE_F32);
    else
        find_mean(args, across, down, &mean, args->from.plane_count, 1, shape.type);
    if (args->divides_by_alpha && mean[3] > 0)
        mean = mean / vec4_of(mean[3], mean[3], mean[3], 1);
    plane_store(&args->to, args->x.first + x, args->y.first + y, mean);
}

PIXEL_KERNEL(average, struct resample_args)
