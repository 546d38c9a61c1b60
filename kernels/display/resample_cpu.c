/* The CPU works on a strip of columns at a time, and finds what each column reads only once. It
 * averages down and then across, so that both vectorise. */
#include "kernels/display/resample.h"

INLINE void copy_pixels(unsigned char *to, const unsigned char *from, const int *columns, int count,
                        int channels, enum sample_type type)
{
    size_t size = (size_t)channels * sample_size(type);
    for (int i = 0; i < count; i++)
        memcpy(to + i * size, from + columns[i] * size, size);
}

static void nearest_rows(const void *shared, int width, int first, int end)
{
    const struct resample_args *args = shared;
    struct shape shape = args->from.plane.shape;
    for (int x = 0; x < width; x += SPAN) {
        int columns[SPAN], count = clamp_int(width - x, 0, SPAN);
        for (int i = 0; i < count; i++)
            columns[i] = centre_of(args->x, x + i, shape.width);
        for (int y = first; y < end; y++)
            WITH_FORMAT(shape, copy_pixels,
                        plane_address(&args->to, args->x.first + x, args->y.first + y),
                        plane_address(&args->from.plane, 0, centre_of(args->y, y, shape.height)),
                        columns, count);
    }
}

const struct kernel nearest_kernel = {.name = "nearest_entry", .run_rows = nearest_rows};

enum { MAX_TAPS = AVERAGE_MAX_STEP + 2, MAX_READ = (AVERAGE_MAX_STEP + 1) * SPAN };

/* Means are kept running: each sample pulls the mean towards itself by its share of the weight so
 * far. That keeps a constant exact, and small detail on a large offset. */
INLINE float share_of(struct footprint footprint, int pixel)
{
    int end = clamp_int((pixel + 1) * WEIGHT_UNIT, footprint.begin, footprint.end);
    return overlap(footprint, pixel) / (float)(end - footprint.begin);
}

struct strip {
    int left, width; /* the pixels that it reads */
    int taps;
    int column[MAX_TAPS][SPAN]; /* from `left` */
    float share[MAX_TAPS][SPAN];
    float down[4][MAX_READ];
};

INLINE void plan_strip(struct strip *strip, const struct resample_args *args, int x)
{
    int size = args->from.plane.shape.width;
    strip->left = footprint_of(args->x, x, size).begin >> WEIGHT_BITS;
    strip->taps = 1;
    for (int i = 0; i < SPAN; i++) {
        struct footprint across = footprint_of(args->x, x + i, size);
        int first = across.begin >> WEIGHT_BITS, last = (across.end - 1) >> WEIGHT_BITS;
        for (int tap = 0; tap < MAX_TAPS; tap++) {
            bool is_read = first + tap <= last;
            strip->column[tap][i] = (is_read ? first + tap : last) - strip->left;
            strip->share[tap][i] = is_read ? share_of(across, first + tap) : 0;
        }
        strip->taps = clamp_int(last - first + 1, strip->taps, MAX_TAPS);
        strip->width = last + 1 - strip->left;
    }
}

INLINE void average_down(struct strip *strip, const struct resample_args *args,
                         struct footprint down)
{
    int top = down.begin >> WEIGHT_BITS;
    for (int y = top; y * WEIGHT_UNIT < down.end; y++) {
        float share = share_of(down, y);
        for (int x = 0; x < strip->width; x += SPAN) {
            struct span span;
            int count = args->multiplies_by_alpha ? SPAN : clamp_int(strip->width - x, 0, SPAN);
            if (args->from.plane_count > 1)
                field_load_planes(&span, &args->from, strip->left + x, y);
            else
                span_load_part(&span, &args->from.plane, strip->left + x, y, count, EDGE_REPEAT);
            if (args->multiplies_by_alpha)
                multiply_by_alpha(&span);
            for (int c = 0; c < field_channels(&args->from); c++) {
                float *mean = strip->down[c] + x;
                for (int i = 0; i < count; i++)
                    mean[i] = y == top ? span.channel[c][i]
                                       : mean[i] + share * (span.channel[c][i] - mean[i]);
            }
        }
    }
}

INLINE void average_across(const struct strip *strip, const struct resample_args *args,
                           struct span *span)
{
    for (int c = 0; c < field_channels(&args->from); c++) {
        float *mean = span->channel[c];
        for (int i = 0; i < SPAN; i++)
            mean[i] = strip->down[c][strip->column[0][i]];
        for (int tap = 1; tap < strip->taps; tap++)
            for (int i = 0; i < SPAN; i++)
                mean[i] += strip->share[tap][i] * (strip->down[c][strip->column[tap][i]] - mean[i]);
    }
    if (args->divides_by_alpha && args->from.plane.shape.channels == 4)
        for (int c = 0; c < 3; c++)
            for (int i = 0; i < SPAN; i++)
                span->channel[c][i] /= span->channel[3][i] > 0 ? span->channel[3][i] : 1;
}

VECTORISED static void average_rows(const void *shared, int width, int first, int end)
{
    const struct resample_args args = *(const struct resample_args *)shared;
    struct strip strip;
    struct span span;
    for (int x = 0; x < width; x += SPAN) {
        plan_strip(&strip, &args, x);
        for (int y = first; y < end; y++) {
            average_down(&strip, &args, footprint_of(args.y, y, args.from.plane.shape.height));
            average_across(&strip, &args, &span);
            span_store(&span, &args.to, args.x.first + x, args.y.first + y);
        }
    }
}

const struct kernel average_kernel = {.name = "average_entry", .run_rows = average_rows};
