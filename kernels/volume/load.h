/* Copies an array into a volume's texture, and finds what it takes to skip empty space:
 * the extremes of each block of 8x8x8 voxels, and from those the extremes of each cell. */
#pragma once

#include "kernels/display/reading.h"
#include "kernels/element.h"
#include "kernels/volume/voxels.h"

enum { BLOCK_SIDE = 8, LOAD_WIDTH = 4 * BLOCK_SIDE, CELL_ROW = 1024 };

/* An interval of samples for each cube of BLOCK_SIDE voxels, with x fastest. Where there is no data
 * it is empty: `low` is above `high`. */
struct block_grid {
    struct interval *intervals;
    int size[3];
};

INLINE int block_count(const struct block_grid *grid)
{
    return grid->size[0] * grid->size[1] * grid->size[2];
}

/* The nearest block, for any indices. */
INLINE struct interval *block_at(const struct block_grid *grid, int x, int y, int z)
{
    const int *size = grid->size;
    int row = clamp_int(z, 0, size[2] - 1) * size[1] + clamp_int(y, 0, size[1] - 1);
    return &grid->intervals[row * size[0] + clamp_int(x, 0, size[0] - 1)];
}

/* What a scan of a wide type finds, as the bits of doubles. Both start as all ones. */
struct magnitudes {
    unsigned long long least;    /* turned left by one, so that the sign comes last */
    unsigned long long greatest; /* inverted, so that it too is lowered */
};

/* How true values become samples. For types wider than a float it follows from their magnitudes. */
struct volume_anchor {
    struct anchor fixed;
    struct magnitudes *magnitudes; /* NULL for a fixed one */
};

/* The value nearest to zero is taken off, so that small changes in a large value survive. The scale
 * brings the greatest near to 2^100, which leaves a float's whole range below it. */
INLINE struct anchor volume_anchor_get(const struct volume_anchor *anchor)
{
    if (!anchor->magnitudes || anchor->magnitudes->least == ~0ull)
        return anchor->fixed;
    unsigned long long least = anchor->magnitudes->least;
    int exponent = clamp_int(100 + 1023 - (int)(~anchor->magnitudes->greatest >> 52), -1000, 1000);
    struct anchor found = {bits_double(least >> 1 | least << 63),
                           bits_double((unsigned long long)(exponent + 1023) << 52), exponent};
    return found;
}

/* Some of an array's slices, from a multiple of BLOCK_SIDE on. */
struct load_args {
    const unsigned char *data; /* the first voxel of the first of them */
    long long strides[3];
    int first_slice, slice_count;
    enum element element; /* of a complex one, the magnitude is taken */
    bool is_swapped;
    double scale, offset; /* a true value is scale * element + offset. A scale of 0 is none */
    bool has_missing;
    unsigned long long missing_bits;

    struct volume_anchor anchor;
    struct voxels voxels;
    struct block_grid blocks;
};

/* Fills `anchor.magnitudes`, over a grid of the volume's width and height. */
extern const struct kernel volume_scan_kernel;

/* Fills the voxels and the blocks. Its grid is the volume's width by BLOCK_SIDE rows for each row
 * of blocks in the slices. */
extern const struct kernel volume_load_kernel;

/* A cell spans the 2x2x2 blocks from its own on. So any 9x9x9 voxels lie within one cell. */
struct cells_args {
    struct block_grid blocks, cells;
};

/* Over the blocks, in rows of CELL_ROW. */
extern const struct kernel volume_cells_kernel;
