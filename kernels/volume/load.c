#include "kernels/volume/load.h"

#include "kernels/atomic.h"
#include "kernels/team.h"

#define NO_DATA bits_float(0x7fc00000)

INLINE const unsigned char *voxel_address(const struct load_args *args, int x, int y, int slice)
{
    return args->data + x * args->strides[0] + y * args->strides[1] + slice * args->strides[2];
}

INLINE double true_value(const struct load_args *args, const unsigned char *at)
{
    enum element part = element_part(args->element);
    unsigned long long bits = element_bits(at, element_bytes(part), args->is_swapped);
    double value = element_decode(bits, part);
    if (args->has_missing && bits == args->missing_bits)
        return NO_DATA;
    if (element_is_complex(args->element))
        value = hypot(value, element_value(at + element_bytes(part), part, args->is_swapped));
    return args->scale ? args->scale * value + args->offset : value;
}

INLINE void volume_scan(const struct load_args *args, int x, int y)
{
    struct magnitudes own = {~0ull, ~0ull};
    for (int slice = 0; slice < args->slice_count; slice++) {
        double value = true_value(args, voxel_address(args, x, y, slice));
        unsigned long long bits;
        memcpy(&bits, &value, sizeof bits);
        unsigned long long least = bits << 1 | bits >> 63, greatest = ~(bits << 1 >> 1);
        if (value * 0 == 0) {
            own.least = least < own.least ? least : own.least;
            own.greatest = greatest < own.greatest ? greatest : own.greatest;
        }
    }
    atomic_min(&args->anchor.magnitudes->least, own.least);
    atomic_min(&args->anchor.magnitudes->greatest, own.greatest);
}

/* How elements become samples. Doubles are slow on most GPUs, so the usual types avoid them. */
enum conversion { FROM_BYTES, FROM_SHORTS, FROM_FLOATS, FROM_TRUE_VALUES };

INLINE unsigned convert(const struct load_args *args, struct anchor anchor, const unsigned char *at,
                        enum conversion conversion)
{
    bool is_signed = element_is_signed_integer(args->element);
    if (conversion == FROM_BYTES)
        return args->element == ELEMENT_BOOL ? *at != 0 : *at ^ is_signed << 7;
    if (conversion == FROM_SHORTS)
        return (unsigned)element_bits(at, 2, args->is_swapped) ^ is_signed << 15;
    float sample = conversion == FROM_FLOATS
                       ? bits_float((unsigned)element_bits(at, 4, args->is_swapped))
                       : (float)((true_value(args, at) - anchor.origin) * anchor.scale);
    return float_bits(is_finite(sample) ? sample : NO_DATA);
}

INLINE struct interval widened(struct interval interval, struct interval other)
{
    struct interval hull = {lesser(other.low, interval.low), greater(other.high, interval.high)};
    return hull;
}

/* Copies the voxels of one block that lie behind each other, and gives their extremes. */
INLINE struct interval load_column(const struct load_args *args, int x, int y, int first,
                                   enum conversion conversion)
{
    struct interval seen = {FLOAT_INFINITY, -FLOAT_INFINITY};
    if (x >= args->voxels.size[0] || y >= args->voxels.size[1])
        return seen;
    struct anchor anchor = volume_anchor_get(&args->anchor);
    unsigned samples[BLOCK_SIDE]; /* all are asked for before the first is needed */
    UNROLLED
    for (int i = 0; i < BLOCK_SIDE; i++) {
        int slice = clamp_int(first + i, 0, args->slice_count - 1);
        samples[i] = convert(args, anchor, voxel_address(args, x, y, slice), conversion);
    }
    UNROLLED
    for (int i = 0; i < BLOCK_SIDE; i++) {
        if (first + i < args->slice_count)
            voxels_store(&args->voxels, x, y, args->first_slice + first + i, samples[i]);
        float sample = sample_decode(samples[i], conversion == FROM_BYTES    ? SAMPLE_U8
                                                 : conversion == FROM_SHORTS ? SAMPLE_U16
                                                                             : SAMPLE_F32);
        struct interval own = {sample, sample};
        seen = widened(seen, own);
    }
    return seen;
}

INLINE struct interval load_any_column(const struct load_args *args, int x, int y, int first)
{
    if (args->voxels.type == SAMPLE_U8)
        return load_column(args, x, y, first, FROM_BYTES);
    if (args->voxels.type == SAMPLE_U16)
        return load_column(args, x, y, first, FROM_SHORTS);
    if (args->element == ELEMENT_F32 && !args->has_missing && !args->scale)
        return load_column(args, x, y, first, FROM_FLOATS);
    return load_column(args, x, y, first, FROM_TRUE_VALUES);
}

/* A team loads four blocks that lie side by side. */
INLINE void volume_load(const struct load_args *args, int left, int row)
{
    TEAM_SHARED struct interval seen[BLOCK_SIDE][LOAD_WIDTH];
    int block_y = row / BLOCK_SIDE % args->blocks.size[1];
    int first = row / BLOCK_SIDE / args->blocks.size[1] * BLOCK_SIDE;
    TEAM_FOR (i, 0, BLOCK_SIDE * LOAD_WIDTH) {
        int x = i % LOAD_WIDTH, y = i / LOAD_WIDTH;
        seen[y][x] = load_any_column(args, left + x, block_y * BLOCK_SIDE + y, first);
    }
    team_sync();
    TEAM_FOR (x, 0, LOAD_WIDTH)
        for (int y = 1; y < BLOCK_SIDE; y++)
            seen[0][x] = widened(seen[0][x], seen[y][x]);
    team_sync();
    TEAM_FOR (block, 0, LOAD_WIDTH / BLOCK_SIDE) {
        const struct interval *columns = &seen[0][block * BLOCK_SIDE];
        struct interval hull = columns[0];
        for (int x = 1; x < BLOCK_SIDE; x++)
            hull = widened(hull, columns[x]);
        int block_x = left / BLOCK_SIDE + block, block_z = (args->first_slice + first) / BLOCK_SIDE;
        if (block_x < args->blocks.size[0])
            *block_at(&args->blocks, block_x, block_y, block_z) = hull;
    }
}

INLINE void volume_cells(const struct cells_args *args, int column, int row)
{
    const int *size = args->blocks.size;
    int index = row * CELL_ROW + column;
    if (index >= block_count(&args->blocks))
        return;
    int x = index % size[0], y = index / size[0] % size[1], z = index / size[0] / size[1];
    struct interval hull = args->blocks.intervals[index];
    for (int i = 1; i < 8; i++)
        hull = widened(hull, *block_at(&args->blocks, x + (i & 1), y + (i >> 1 & 1), z + (i >> 2)));
    args->cells.intervals[index] = hull;
}

PIXEL_KERNEL(volume_scan, struct load_args)
TEAM_KERNEL(volume_load, struct load_args, LOAD_WIDTH, BLOCK_SIDE, LOAD_WIDTH)
PIXEL_KERNEL(volume_cells, struct cells_args)
