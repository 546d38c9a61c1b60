#include "kernels/changes.h"

#include "kernels/picture.h"

#ifdef __CUDACC__

static_assert(KERNEL_BLOCK_HEIGHT * CHANGES_CELL_HEIGHT == 16, "a block stays in a row of regions");

INLINE bool update_cell(const changes_args &args, int x, int y, int cells_per_row)
{
    bool has_changed = args.marks_all;
    for (int row = y; row < y + CHANGES_CELL_HEIGHT && row < args.picture.shape.height; row++) {
        unsigned now[CHANGES_CELL_WIDTH];
        picture_load_span(&args.picture, x, row, CHANGES_CELL_WIDTH, now);
        uint4 *last = (uint4 *)args.last + row * cells_per_row + x / CHANGES_CELL_WIDTH;
        uint4 was = *last;
        if (((was.x ^ now[0]) | (was.y ^ now[1]) | (was.z ^ now[2]) | (was.w ^ now[3])) &
                PICTURE_COLOUR_BITS ||
            args.marks_all) {
            *last = make_uint4(now[0], now[1], now[2], now[3]);
            has_changed = true;
        }
    }
    return has_changed;
}

/* A block speaks once for each region that it touches, and only the first to speak for a region
 * writes across the bus. */
extern "C" __global__ void changes_entry(const __grid_constant__ changes_args args, int width,
                                         int height)
{
    int cell_x = blockIdx.x * KERNEL_BLOCK_WIDTH + threadIdx.x;
    int cell_y = blockIdx.y * KERNEL_BLOCK_HEIGHT + threadIdx.y;
    int x = cell_x * CHANGES_CELL_WIDTH, y = cell_y * CHANGES_CELL_HEIGHT;
    bool has_changed = cell_x < width && cell_y < height && update_cell(args, x, y, width);

    __shared__ unsigned changed_in_row[KERNEL_BLOCK_HEIGHT];
    unsigned ballot = __ballot_sync(~0u, has_changed);
    if (threadIdx.x == 0)
        changed_in_row[threadIdx.y] = ballot;
    __syncthreads();
    if (threadIdx.y > 0)
        return;

    int column = x / args.region_width;
    unsigned changed = 0, peers = __match_any_sync(~0u, column);
    for (unsigned row : changed_in_row)
        changed |= row;
    int region = y / args.region_height * args.columns + column;
    if (threadIdx.x + 1 == __ffs(changed & peers) &&
        atomicExch(&args.versions[region], args.version) != args.version)
        args.host_versions[region] = args.version;
}

#else

static bool update_span(unsigned *last, const unsigned *now, int count, bool always)
{
    unsigned difference = always;
    if (!always)
        for (int i = 0; i < count; i++)
            difference |= last[i] ^ now[i];
    if (difference & PICTURE_COLOUR_BITS)
        memcpy(last, now, count * sizeof *now);
    return difference & PICTURE_COLOUR_BITS;
}

static void update_row(const struct changes_args *args, int y, unsigned *last)
{
    const unsigned *now = (const unsigned *)(args->picture.data + y * args->picture.pitch);
    int width = args->picture.shape.width, region = y / args->region_height * args->columns;
    for (int x = 0; x < width; x += args->region_width, region++) {
        /* Once a region is known to differ, the rest of it is only copied. */
        bool is_marked =
            __atomic_load_n(&args->versions[region], __ATOMIC_RELAXED) == args->version;
        int count = clamp_int(width - x, 0, args->region_width);
        if (update_span(last + x, now + x, count, is_marked || args->marks_all) && !is_marked) {
            __atomic_store_n(&args->versions[region], args->version, __ATOMIC_RELAXED);
            __atomic_store_n(&args->host_versions[region], args->version, __ATOMIC_RELAXED);
        }
    }
}

static void changes_rows(const void *arguments, int width, int first_row, int end_row)
{
    const struct changes_args *args = arguments;
    int end = clamp_int(end_row * CHANGES_CELL_HEIGHT, 0, args->picture.shape.height);
    for (int y = first_row * CHANGES_CELL_HEIGHT; y < end; y++)
        update_row(args, y, args->last + (size_t)y * width * CHANGES_CELL_WIDTH);
}

const struct kernel changes_kernel = {.name = "changes_entry", .run_rows = changes_rows};

#endif
