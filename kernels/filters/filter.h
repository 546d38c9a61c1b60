/* A built-in filter is one file in this folder, which defines a `struct filter`, and one line in
 * the table of server/passes/filter.c. */
#pragma once

#include "kernels/tile.h"

enum { FILTER_MAX_PARAMS = 6, FILTER_MAX_STEPS = 2, FILTER_TABLE_SIZE = 193 };

#define FILTER_NAN bits_float(0x7fc00000)

struct filter_args {
    struct plane from, to;
    float *scratch;                 /* between steps: see filter_scratch_row() */
    float param[FILTER_MAX_PARAMS]; /* a choice is the index of its option */
    int mosaic;  /* the input's Bayer pattern: 0 for none, then RGGB, BGGR, GRBG, GBRG */
    float white; /* the top of the input's range, as kernels read it */
    float table[FILTER_TABLE_SIZE]; /* for prepare() to fill */
    int table_count;
    int colour_channels; /* 3, or 4 where the fourth is data and not alpha */
};

struct filter_param {
    const char *name;
    double initial, min, max;
    const char *const *options; /* for a choice: its names, ending in NULL */
    bool is_level; /* in the input's stored values, so it ends where their range does */
};

/* What the output's samples stand for. */
enum filter_result {
    RESULT_LIKE_INPUT,
    RESULT_CONTRAST, /* differences, in the input's channels and type */
    RESULT_COLOUR,   /* three channels, in the input's type and range */
    RESULT_VECTOR,   /* two floats */
};

struct doubles_args;

struct filter {
    const char *name;
    struct filter_param params[FILTER_MAX_PARAMS];
    enum filter_result result;
    void (*prepare)(struct filter_args *args);    /* optional; on the host, before the steps */
    const struct kernel *steps[FILTER_MAX_STEPS]; /* each runs over the input's size */
    /* The same for doubles: see doubles.h. Without these steps, every type is narrowed to floats.
     */
    void (*prepare_doubles)(struct doubles_args *args);
    const struct kernel *double_steps[FILTER_MAX_STEPS];
};

/* The scratch holds a float for each of the input's samples, one channel's row after another. */
#define FILTER_SCRATCH_PITCH(width) (((width) + CPU_SPAN - 1) / CPU_SPAN * CPU_SPAN)

INLINE float *filter_scratch_row(const struct filter_args *args, int y, int channel)
{
    struct shape shape = args->from.shape;
    return args->scratch +
           (long long)(y * shape.channels + channel) * FILTER_SCRATCH_PITCH(shape.width);
}

/* A stencil is a function of the 3x3 samples around `at[0]`. */
enum { STENCIL_ROW = TILE_PITCH(1), STENCIL_SIZE = TILE_SIZE(1) };

/* Runs the stencil on the first `count` channels of a tile, and copies the others. */
#define STENCIL_KERNEL(name, stencil, count)                                                       \
    INLINE void name(const struct filter_args *args, int x, int y)                                 \
    {                                                                                              \
        TEAM_SHARED float tile[4 * STENCIL_SIZE];                                                  \
        int channels = args->from.shape.channels;                                                  \
        tile_load(tile, 1, channels, &args->from, x, y, EDGE_REPEAT);                              \
        TEAM_FOR (index, 0, TILE_SPANS) {                                                          \
            struct place place = tile_place(index, 1, args->to.shape, x, y);                       \
            if (!place.is_inside)                                                                  \
                continue;                                                                          \
            struct span span;                                                                      \
            UNROLLED                                                                               \
            for (int c = 0; c < 4; c++) {                                                          \
                const float *at = tile + c * STENCIL_SIZE + place.offset;                          \
                if (c == 0 || (c < channels && c < (count)))                                       \
                    for (int i = 0; i < SPAN; i++)                                                 \
                        span.channel[c][i] = stencil(at + i);                                      \
                else if (c < channels)                                                             \
                    for (int i = 0; i < SPAN; i++)                                                 \
                        span.channel[c][i] = at[i];                                                \
            }                                                                                      \
            span_widen(&span, channels);                                                           \
            span_store(&span, &args->to, place.x, place.y);                                        \
        }                                                                                          \
    }                                                                                              \
    TILE_KERNEL(name, struct filter_args)
