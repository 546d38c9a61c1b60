#include "kernels/display/survey.h"
#include "kernels/team.h"

INLINE void count_samples(const struct histogram_args *args, int first, struct ramp ramp,
                          struct histogram_part *part)
{
    struct reading reading = args->from.reading;
    struct span span;
    UNROLLED
    for (int i = 0; i < SPAN; i++)
        span_set(
            &span, i,
            survey_sample(&args->from, clamp_int(first + i, 0, args->samples - 1), args->samples));
    reading_select(reading, &span, field_channels(&args->from));
    struct span scaled = span;
    reading_scale(reading, &scaled);
    READING_FOR (c, reading)
        for (int i = 0; i < SPAN; i++) {
            float bin = ramp_at(ramp, scaled.channel[c][i]) * HISTOGRAM_BINS;
            if (first + i < args->samples && is_finite(span.channel[c][i]))
                team_increment(&part->counts[c][(int)clamp_float(bin, 0, HISTOGRAM_BINS - 1)]);
        }
}

INLINE struct interval find_bins(const struct histogram_args *args)
{
    struct interval a = limits_get(&args->limits[0]), b = limits_get(&args->limits[1]);
    struct interval bins = {lesser(lesser(a.low, a.high), lesser(b.low, b.high)),
                            greater(greater(a.low, a.high), greater(b.low, b.high))};
    return bins;
}

INLINE void histogram(const struct histogram_args *args, int x, int index)
{
    (void)x;
    TEAM_SHARED struct histogram_part part;
    for (int c = 0; c < 3; c++)
        TEAM_FOR (bin, 0, HISTOGRAM_BINS)
            part.counts[c][bin] = 0;
    team_sync();
    struct found_range bins = {find_bins(args), field_anchor(&args->from)};
    if (index == 0 && TEAM_MEMBER == 0)
        args->report->bins = bins;
    int spans = (args->samples + SPAN - 1) / SPAN;
    TEAM_FOR (span, spans * index / HISTOGRAM_PARTS, spans * (index + 1) / HISTOGRAM_PARTS)
        count_samples(args, span * SPAN, ramp_over(bins.interval), &part);
    team_sync();
    READING_FOR (c, args->from.reading)
        TEAM_FOR (bin, 0, HISTOGRAM_BINS)
            args->report->parts[index].counts[c][bin] = part.counts[c][bin];
}

TEAM_KERNEL(histogram, struct histogram_args, 1, 1, 1)
