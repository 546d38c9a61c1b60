#include "kernels/display/survey.h"
#include "kernels/team.h"

INLINE void count_samples(const struct histogram_args *args, int first, struct histogram_part *part)
{
    struct span span;
    UNROLLED
    for (int i = 0; i < SPAN; i++)
        span_set(
            &span, i,
            survey_sample(&args->from, clamp_int(first + i, 0, args->samples - 1), args->samples));
    reading_select(args->reading, &span, args->from.shape.channels);
    struct span scaled = span;
    reading_scale(args->reading, &scaled);
    struct ramp ramp = ramp_over(limits_get(&args->limits));
    READING_FOR (c, args->reading)
        for (int i = 0; i < SPAN; i++) {
            float bin = ramp_at(ramp, scaled.channel[c][i]) * HISTOGRAM_BINS;
            if (first + i < args->samples && is_finite(span.channel[c][i]))
                team_increment(&part->counts[c][(int)clamp_float(bin, 0, HISTOGRAM_BINS - 1)]);
        }
}

INLINE void histogram(const struct histogram_args *args, int x, int index)
{
    (void)x;
    TEAM_SHARED struct histogram_part part;
    for (int c = 0; c < 3; c++)
        TEAM_FOR (bin, 0, HISTOGRAM_BINS)
            part.counts[c][bin] = 0;
    team_sync();
    int spans = (args->samples + SPAN - 1) / SPAN;
    TEAM_FOR (span, spans * index / HISTOGRAM_PARTS, spans * (index + 1) / HISTOGRAM_PARTS)
        count_samples(args, span * SPAN, &part);
    team_sync();
    READING_FOR (c, args->reading)
        TEAM_FOR (bin, 0, HISTOGRAM_BINS)
            args->parts[index].counts[c][bin] = part.counts[c][bin];
}

TEAM_KERNEL(histogram, struct histogram_args, 1, 1, 1)
