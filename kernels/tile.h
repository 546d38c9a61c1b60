/* For maths that looks at a pixel's neighbours: a team loads a tile of the image, with a margin,
 * as one array of floats per channel. The pixel below `at[0]` is `at[TILE_PITCH(margin)]`. */
#pragma once

#include "kernels/span.h"
#include "kernels/team.h"

#ifdef __CUDACC__
enum { TILE_WIDTH = 32 };
#else
enum { TILE_WIDTH = SPAN };
#endif
enum { TILE_HEIGHT = 32, TILE_SPANS = TILE_WIDTH / SPAN * TILE_HEIGHT };

#define TILE_KERNEL(function, Arguments)                                                           \
    TEAM_KERNEL(function, Arguments, TILE_WIDTH, TILE_HEIGHT, 32)

/* At the sides the margin is rounded up, so that spans stay aligned. */
#define TILE_SIDE(margin) (((margin) + GPU_SPAN - 1) / GPU_SPAN * GPU_SPAN)
#define TILE_PITCH(margin) (TILE_WIDTH + 2 * TILE_SIDE(margin))
#define TILE_SIZE(margin) (TILE_PITCH(margin) * (TILE_HEIGHT + 2 * (margin)))

/* Loads `rows` rows of `width` pixels from (x, y) on, as `channels` arrays `size` floats apart. The
 * width is a multiple of GPU_SPAN, and the plane has at least that many channels. */
INLINE void team_load(float *to, int size, int channels, const struct plane *plane, int x, int y,
                      int width, int rows, enum edge edge)
{
    int across = (width + SPAN - 1) / SPAN;
    TEAM_FOR (index, 0, across * rows) {
        int column = index % across * SPAN, row = index / across;
        int count = TEAM_SIZE > 1 ? SPAN : clamp_int(width - column, 0, SPAN);
        struct span span;
        span_load_part(&span, plane, x + column, y + row, count, edge);
        for (int c = 0; c < 4; c++)
            if (c < channels)
                for (int i = 0; i < count; i++)
                    to[c * size + row * width + column + i] = span.channel[c][i];
    }
    team_sync();
}

INLINE void tile_load(float *tile, int margin, int channels, const struct plane *plane, int x,
                      int y, enum edge edge)
{
    team_load(tile, TILE_SIZE(margin), channels, plane, x - TILE_SIDE(margin), y - margin,
              TILE_PITCH(margin), TILE_HEIGHT + 2 * margin, edge);
}

/* Where one of a tile's TILE_SPANS begins, in the image and in the tile's arrays. */
struct place {
    int x, y, offset;
    bool is_inside;
};

INLINE struct place tile_place(int index, int margin, struct shape shape, int x, int y)
{
    int column = index % (TILE_WIDTH / SPAN) * SPAN, row = index / (TILE_WIDTH / SPAN);
    struct place place = {x + column, y + row,
                          (row + margin) * TILE_PITCH(margin) + TILE_SIDE(margin) + column,
                          x + column < shape.width && y + row < shape.height};
    return place;
}
