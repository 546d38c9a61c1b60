#include "kernels/changes.h"

#include "kernels/picture.h"

#ifdef __CUDACC__

static_assert(KERNEL_BLOCK_HEIGHT * CHANGES_CELL_HEIGHT == 16, "a block stays in a row of regions");

INLINE bool cell_differs(const changes_args &args, int x, int y)
{
    unsigned difference = 0;
    for (int row = y; row < y + CHANGES_CELL_HEIGHT; row++) {
        unsigned now[CHANGES_CELL_WIDTH], was[CHANGES_CELL_WIDTH];
        picture_load_span(&args.picture, x, row, CHANGES_CELL_WIDTH, now);
        picture_load_span(&args.last, x, row, CHANGES_CELL_WIDTH, was);
        for (int i = 0; i < CHANGES_CELL_WIDTH; i++)
            difference |= now[i] ^ was[i];
    }
    return difference & PICTURE_COLOUR_BITS;
}

/* A block speaks once for each region that it touches, and only the first to speak for a region
 * writes across the bus. */
extern "C" __global__ void changes_entry(const __grid_constant__ changes_args args, int width,
                                         int height)
{
    await_earlier_kernel();
    int cell_x = blockIdx.x * KERNEL_BLOCK_WIDTH + threadIdx.x;
    int cell_y = blockIdx.y * KERNEL_BLOCK_HEIGHT + threadIdx.y;
    int x = cell_x * CHANGES_CELL_WIDTH, y = cell_y * CHANGES_CELL_HEIGHT;
    int column = x / args.region_width, region = y / args.region_height * args.columns + column;
    /* Once a region is known to differ, the rest of it is not read. */
    bool has_changed = cell_x < width && cell_y < height &&
                       __ldcg(&args.versions[region]) != args.version &&
                       (args.marks_all || cell_differs(args, x, y));

    __shared__ unsigned changed_in_row[KERNEL_BLOCK_HEIGHT];
    unsigned ballot = __ballot_sync(~0u, has_changed);
    if (threadIdx.x == 0)
        changed_in_row[threadIdx.y] = ballot;
    __syncthreads();
    if (threadIdx.y > 0)
        return;

    unsigned changed = 0, peers = __match_any_sync(~0u, column);
    for (unsigned row : changed_in_row)
        changed |= row;
    if (threadIdx.x + 1 == __ffs(changed & peers) &&
        atomicExch(&args.versions[region], args.version) != args.version)
        args.host_versions[region] = args.version;
}

#else

INLINE bool span_differs(const struct changes_args *args, int x, int y, int count)
{
    const unsigned *now = (const unsigned *)(args->picture.data + y * args->picture.pitch) + x;
    const unsigned *was = (const unsigned *)(args->last.data + y * args->last.pitch) + x;
    unsigned difference = 0;
    for (int i = 0; i < count; i++)
        difference |= now[i] ^ was[i];
    return difference & PICTURE_COLOUR_BITS;
}

/* Once a region is known to differ, the rest of it is not read. */
INLINE void compare_row(const struct changes_args *args, int y)
{
    int width = args->picture.shape.width, region = y / args->region_height * args->columns;
    for (int x = 0; x < width; x += args->region_width, region++)
        if (__atomic_load_n(&args->versions[region], __ATOMIC_RELAXED) != args->version &&
            (args->marks_all ||
             span_differs(args, x, y, clamp_int(width - x, 0, args->region_width)))) {
            __atomic_store_n(&args->versions[region], args->version, __ATOMIC_RELAXED);
            __atomic_store_n(&args->host_versions[region], args->version, __ATOMIC_RELAXED);
        }
}

VECTORISED static void changes_rows(const void *arguments, int width, int first_row, int end_row)
{
    (void)width;
    const struct changes_args *args = arguments;
    int end = clamp_int(end_row * CHANGES_CELL_HEIGHT, 0, args->picture.shape.height);
    for (int y = first_row * CHANGES_CELL_HEIGHT; y < end; y++)
        compare_row(args, y);
}

const struct kernel changes_kernel = {.name = "changes_entry", .run_rows = changes_rows};

#endif
