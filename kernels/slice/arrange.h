/* Copies planes of an array side by side into one picture, in their own type. */
#pragma once

#include "kernels/element.h"
#include "kernels/kernel.h"

enum { ARRANGE_MAX_CHANNELS = 8, ARRANGE_MAX_TILE_AXES = 6 };

/* Strides and offsets are in bytes. The kernel's grid is the picture, and cells past the last tile
 * become zeros. */
struct arrange_args {
    enum element element;
    const unsigned char *from; /* the first tile's top left pixel */
    bool is_swapped;
    int width, height; /* of a tile */
    long long row_stride, column_stride;
    int channels;
    long long channel_offsets[ARRANGE_MAX_CHANNELS];

    int tiles, columns;
    int tile_rank; /* the axes that number the tiles, the last of them fastest */
    struct tile_axis {
        int size;
        long long stride;
    } tile_axes[ARRANGE_MAX_TILE_AXES];

    unsigned char *to;
    long long to_row_stride, to_column_stride, to_channel_stride;
};

extern const struct kernel arrange_kernel;
