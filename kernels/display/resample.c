#include "kernels/display/resample.h"

/* Within one pixel's footprint, fewer bits of the position will do. */
enum { WEIGHT_BITS = 12, WEIGHT_UNIT = 1 << WEIGHT_BITS };

INLINE int centre_of(struct resample_axis axis, int at, int size)
{
    return clamp_int((int)((axis.origin + at * axis.step + axis.step / 2) >> POSITION_BITS), 0,
                     size - 1);
}

#ifndef __CUDACC__
INLINE void copy_nearest(const struct resample_args *args, int x, int y, int from_y, int channels,
                         enum sample_type type)
{
    int size = channels * sample_size(type);
    int end = clamp_int(args->to.shape.width - args->x.first, x, x + SPAN);
    const unsigned char *from = args->from.data + from_y * args->from.pitch;
    unsigned char *to = args->to.data + (args->y.first + y) * args->to.pitch + args->x.first * size;
    for (int i = x; i < end; i++)
        memcpy(to + i * size, from + centre_of(args->x, i, args->from.shape.width) * size, size);
}
#endif

INLINE void nearest(const struct resample_args *args, int x, int y)
{
    int from_y = centre_of(args->y, y, args->from.shape.height);
#ifdef __CUDACC__
    struct span span;
    UNROLLED
    for (int i = 0; i < SPAN; i++)
        span_set(
            &span, i,
            plane_load(&args->from, centre_of(args->x, x + i, args->from.shape.width), from_y));
    span_store(&span, &args->to, args->x.first + x, args->y.first + y);
#else
    WITH_FORMAT(args->from.shape, copy_nearest, args, x, y, from_y);
#endif
}

SPAN_KERNEL(nearest, struct resample_args)

/* What a pixel covers along one axis, in units of 1 / WEIGHT_UNIT. It is never empty. */
struct footprint {
    int begin, end;
};

INLINE struct footprint footprint_of(struct resample_axis axis, int at, int size)
{
    enum { SHIFT = POSITION_BITS - WEIGHT_BITS };
    long long edge = axis.origin + at * axis.step + (1 << (SHIFT - 1));
    int begin = clamp_int((int)(edge >> SHIFT), 0, size * WEIGHT_UNIT - 1);
    struct footprint footprint = {
        begin, clamp_int((int)((edge + axis.step) >> SHIFT), begin + 1, size * WEIGHT_UNIT)};
    return footprint;
}

INLINE float overlap(struct footprint footprint, int pixel)
{
    int begin = pixel * WEIGHT_UNIT, end = begin + WEIGHT_UNIT;
    return (float)((end < footprint.end ? end : footprint.end) -
                   (begin > footprint.begin ? begin : footprint.begin));
}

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

/* Adds a quarter of each of a span's pixels to one half of `sum`. */
INLINE void add_pairs(const struct resample_args *args, struct span *sum, int half, int x, int y)
{
    struct span span;
    span_load(&span, &args->from, x, y);
    if (args->multiplies_by_alpha)
        for (int i = 0; i < SPAN; i++) {
            float alpha = span.channel[3][i] = clamp_float(span.channel[3][i], 0, 1);
            for (int c = 0; c < 3; c++)
                span.channel[c][i] *= alpha;
        }
    UNROLLED
    for (int c = 0; c < 4; c++)
        if (c < args->from.shape.channels)
            for (int i = 0; i < SPAN / 2; i++)
                sum->channel[c][half * SPAN / 2 + i] +=
                    0.25f * span.channel[c][2 * i] + 0.25f * span.channel[c][2 * i + 1];
}

INLINE void halve(const struct resample_args *args, int x, int y)
{
    struct span sum = {{{0}}};
    for (int row = 0; row < 2; row++) {
        add_pairs(args, &sum, 0, 2 * x, 2 * y + row);
        add_pairs(args, &sum, 1, 2 * x + SPAN, 2 * y + row);
    }
    span_store(&sum, &args->to, x, y);
}

SPAN_KERNEL(halve, struct resample_args)
