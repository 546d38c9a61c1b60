#include "kernels/measure.h"

#include "kernels/team.h"

INLINE bool is_measured(const struct measure_args *args, int x, int y)
{
    const struct raster *from = &args->from;
    bool is_missing = args->has_missing;
    if (x >= args->empty_left && y >= args->empty_top)
        return false;
    if (!is_missing && element_is_integer(from->element))
        return true;
    for (int c = 0; c < from->channels; c++) {
        double value = element_value(raster_address(from, x, y, c), from->element, false);
        if (value - value != 0)
            return false;
        is_missing = is_missing && value_is_missing(value, args->missing, from->element);
    }
    return !is_missing;
}

/* Sums are taken about the first value, so that they stay small beside a large offset. */
struct sums {
    double first, sum, squares;
    struct moments moments;
};

INLINE void sums_add(struct sums *sums, unsigned long long bits, enum element element)
{
    struct moments *moments = &sums->moments;
    double value = element_decode(bits, element);
    if (moments->count == 0) {
        sums->first = value;
        moments->least = moments->greatest = bits;
    }
    if (element_is_less(bits, moments->least, element))
        moments->least = bits;
    if (element_is_less(moments->greatest, bits, element))
        moments->greatest = bits;
    moments->count++;
    sums->sum += value - sums->first;
    sums->squares += (value - sums->first) * (value - sums->first);
}

INLINE struct moments sums_finish(const struct sums *sums)
{
    struct moments moments = sums->moments;
    double mean = moments.count > 0 ? sums->sum / moments.count : 0;
    moments.mean = sums->first + mean;
    moments.squares = sums->squares - mean * sums->sum;
    return moments;
}

INLINE void measure(const struct measure_args *args, int channel, int group)
{
    const struct raster *from = &args->from;
    int bytes = element_bytes(from->element);
    struct sums sums = {0};
    for (int y = group; y < from->height; y += args->groups)
        TEAM_FOR (x, 0, from->width)
            if (is_measured(args, x, y))
                sums_add(&sums, element_bits(raster_address(from, x, y, channel), bytes, false),
                         from->element);
    TEAM_SHARED struct moments of_member[TEAM_SIZE];
    of_member[TEAM_MEMBER] = sums_finish(&sums);
    for (int half = TEAM_SIZE / 2; half > 0; half /= 2) {
        team_sync();
        if (TEAM_MEMBER < half)
            moments_merge(&of_member[TEAM_MEMBER], &of_member[TEAM_MEMBER + half], from->element);
    }
    if (TEAM_MEMBER == 0)
        args->results[group * from->channels + channel] = of_member[0];
}

TEAM_KERNEL(measure, struct measure_args, 1, 1, 1)

INLINE void gather(const struct gather_args *args, int index, int row)
{
    (void)row;
    const struct raster *from = &args->from;
    int x = args->places[2 * index], y = args->places[2 * index + 1];
    bool is_inside = x >= 0 && y >= 0 && x < from->width && y < from->height;
    for (int c = 0; c < from->channels; c++)
        args->bits[index * from->channels + c] =
            is_inside
                ? element_bits(raster_address(from, x, y, c), element_bytes(from->element), false)
                : 0;
}

PIXEL_KERNEL(gather, struct gather_args)
