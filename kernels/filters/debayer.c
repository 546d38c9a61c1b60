/* Demosaicing by colour differences, which vary far less than colours do. Green's lead over red or
 * blue is estimated across and down, and the two are blended, each weighted by the inverse square
 * of how much it varies over 5x5 pixels. So edges are followed and not crossed.
 *
 * The stages run over a tile's arrays from end to end, margins included. What they leave in the
 * margins is wrong, but never reaches the middle. */
#include "kernels/filters/filter.h"

enum { PATTERN, BLACK, RED_GAIN, BLUE_GAIN, GAMMA };
enum { MARGIN = 7, ROW = TILE_PITCH(MARGIN), SIZE = TILE_SIZE(MARGIN) };

/* The pattern, as the parity of red's column and row. */
struct parity {
    int x, y;
};

struct leads {
    float samples[SIZE];            /* then green's blended lead, at red and blue pixels */
    float across[SIZE], down[SIZE]; /* a neighbour's colour less the pixel's own */
    float across_change[SIZE], down_change[SIZE];
};

/* The mean of the neighbours' colour, corrected by the curvature of the pixel's own, less that. */
INLINE float other_less_own(const float *at, int step)
{
    return 0.5f * (at[-step] + at[step] - at[0]) - 0.25f * (at[-2 * step] + at[2 * step]);
}

INLINE float change_along(const float *at, int step)
{
    float sum = 0;
    UNROLLED
    for (int k = -2; k <= 2; k++)
        sum += fabsf(at[(k - 1) * step] - at[(k + 1) * step]);
    return sum;
}

INLINE float sum_of_five(const float *at, int step)
{
    return at[-2 * step] + at[-step] + at[0] + at[step] + at[2 * step];
}

/* Every second pixel is green, where the difference has the other sign. */
INLINE float smooth_lead(const float *at, int step)
{
    return 0.3f * at[0] - 0.25f * (at[-step] + at[step]) + 0.1f * (at[-2 * step] + at[2 * step]);
}

INLINE float blend_leads(const struct leads *tile, int i)
{
    float across = sum_of_five(tile->across_change + i, ROW) + 1e-30f;
    float down = sum_of_five(tile->down_change + i, 1) + 1e-30f;
    float share = across / (across + down); /* squaring the sums themselves could overflow */
    float down_weight = share * share, across_weight = (1 - share) * (1 - share);
    return (across_weight * smooth_lead(tile->across + i, 1) +
            down_weight * smooth_lead(tile->down + i, ROW)) /
           (across_weight + down_weight);
}

INLINE void find_leads(struct leads *tile)
{
    TEAM_FOR (i, 3 * ROW - 3, SIZE - 3 * ROW + 3)
        tile->across[i] = other_less_own(tile->samples + i, 1);
    TEAM_FOR (i, 2 * ROW, SIZE - 2 * ROW)
        tile->down[i] = other_less_own(tile->samples + i, ROW);
    team_sync();
    TEAM_FOR (i, 3 * ROW, SIZE - 3 * ROW)
        tile->across_change[i] = change_along(tile->across + i, 1);
    TEAM_FOR (i, 5 * ROW, SIZE - 5 * ROW)
        tile->down_change[i] = change_along(tile->down + i, ROW);
    team_sync();
    TEAM_FOR (i, 5 * ROW + 2, SIZE - 5 * ROW - 2)
        tile->samples[i] = blend_leads(tile, i);
    team_sync();
    /* The diagonal neighbours of a red pixel are blue, and the reverse. */
    const float *own = tile->samples;
    TEAM_FOR (i, 6 * ROW + 3, SIZE - 6 * ROW - 3)
        tile->across[i] =
            0.25f * (own[i - ROW - 1] + own[i - ROW + 1] + own[i + ROW - 1] + own[i + ROW + 1]);
    team_sync();
}

/* Turns a span of the mosaic into colours. `own` and `other` are green's leads over a pixel's own
 * colour and over the third. */
INLINE void interpolate(struct span *span, const float *own, const float *other, int green_parity,
                        bool is_red_row)
{
    for (int i = 0; i < SPAN; i++) {
        float sample = span->channel[0][i];
        float along = 0.25f * (own[i - 1] + own[i + 1] + other[i - ROW] + other[i + ROW]);
        float third = 0.25f * (other[i - 1] + other[i + 1] + own[i - ROW] + own[i + ROW]);
        float own_lead = own[i], other_lead = other[i];
        bool is_green = (i & 1) == green_parity;
        float green = is_green ? sample : sample + own_lead;
        float of_row = is_green ? sample - along : sample;
        float of_next_row = green - (is_green ? third : other_lead);
        span->channel[0][i] = is_red_row ? of_row : of_next_row;
        span->channel[1][i] = green;
        span->channel[2][i] = is_red_row ? of_next_row : of_row;
    }
}

/* Black level, white balance and gamma, which all leave white where it is. */
INLINE void develop(const struct filter_args *args, struct span *span)
{
    enum sample_type type = args->from.shape.type;
    float white = args->white, black = args->param[BLACK] / sample_scale(type);
    float stretch = white / greater(white - black, 1e-6f * white), power = 1 / args->param[GAMMA];
    /* Interpolation overshoots, and must not take 12-bit values past 12 bits. */
    float most = type == SAMPLE_U8 || type == SAMPLE_U16 ? white : FLOAT_INFINITY;
    UNROLLED
    for (int c = 0; c < 3; c++) {
        float *values = span->channel[c];
        float gain = stretch * (c == 0   ? args->param[RED_GAIN]
                                : c == 2 ? args->param[BLUE_GAIN]
                                         : 1);
        for (int i = 0; i < SPAN; i++)
            values[i] = lesser(most, (values[i] - black) * gain);
        if (power != 1)
            for (int i = 0; i < SPAN; i++)
                values[i] = white * raised(values[i] * (1 / white), power);
    }
}

INLINE struct parity red_parity(const struct filter_args *args)
{
    int pattern = args->param[PATTERN] > 0 ? (int)args->param[PATTERN] : args->mosaic;
    struct parity red = {pattern == 2 || pattern == 3, pattern == 2 || pattern == 4};
    return red;
}

INLINE void debayer(const struct filter_args *args, int x, int y)
{
    TEAM_SHARED struct leads tile;
    tile_load(tile.samples, MARGIN, 1, &args->from, x, y, EDGE_MIRROR);
    find_leads(&tile);
    struct parity red = red_parity(args);
    TEAM_FOR (index, 0, TILE_SPANS) {
        struct place place = tile_place(index, MARGIN, args->to.shape, x, y);
        if (!place.is_inside)
            continue;
        bool is_red_row = (place.y & 1) == red.y;
        struct span span;
        span_load_part(&span, &args->from, place.x, place.y, SPAN, EDGE_REPEAT);
        interpolate(&span, tile.samples + place.offset, tile.across + place.offset,
                    red.x ^ is_red_row, is_red_row);
        develop(args, &span);
        span_widen(&span, 3);
        span_store(&span, &args->to, place.x, place.y);
    }
}

TILE_KERNEL(debayer, struct filter_args)

#ifndef __CUDACC__
static const char *const patterns[] = {"auto", "rggb", "bggr", "grbg", "gbrg", NULL};

const struct filter debayer_filter = {
    .name = "debayer",
    .params = {[PATTERN] = {.name = "pattern", .options = patterns},
               [BLACK] = {.name = "black", .max = 65535, .is_level = true},
               [RED_GAIN] = {.name = "red_gain", .initial = 1, .max = 8},
               [BLUE_GAIN] = {.name = "blue_gain", .initial = 1, .max = 8},
               [GAMMA] = {.name = "gamma", .initial = 1, .min = 0.1, .max = 5}},
    .result = RESULT_COLOUR,
    .steps = {&debayer_kernel},
};
#endif
