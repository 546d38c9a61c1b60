/* What the stages share: which part of the picture a block of threads has, and its memory. */
#pragma once

#include "kernels/jpeg.h"

constexpr int THREADS = JPEG_SEGMENT_BLOCKS, WARPS = THREADS / 32;
constexpr unsigned ALL_LANES = ~0u;

/* Threads take the blocks one component after another, so that each warp has one kind of work.
 * The file takes them one MCU after another: LUMA luma blocks, then Cb and Cr. */
template <int LUMA> struct layout {
    static constexpr int mcu_side = LUMA == 4 ? 16 : 8;
    static constexpr int mcu_blocks = LUMA + 2;
    static constexpr int mcus = THREADS / mcu_blocks;
    static constexpr int luma_threads = LUMA * mcus;
    static_assert(luma_threads % 32 == 0, "no warp mixes luma and chroma");

    INLINE int component(int thread)
    {
        return thread < luma_threads ? 0 : thread < luma_threads + mcus ? 1 : 2;
    }

    INLINE int mcu(int thread)
    {
        return thread < luma_threads ? thread / LUMA : (thread - luma_threads) % mcus;
    }

    INLINE bool starts_component(int thread)
    {
        return thread == 0 || thread == luma_threads || thread == luma_threads + mcus;
    }

    /* The thread that has the file's nth block. */
    INLINE int thread_of(int nth)
    {
        int mcu = nth / mcu_blocks, block = nth % mcu_blocks;
        return block < LUMA ? mcu * LUMA + block : luma_threads + (block - LUMA) * mcus + mcu;
    }
};

struct segment {
    int index; /* among those of all regions */
    int region, index_in_region;
    int x, y, width, height; /* of the region */
    int mcus_per_row, first_mcu, mcu_count;
    bool ends_file;
};

/* Segments are handed out in the order in which blocks of threads start. So all that one waits for
 * are already running, however the GPU schedules them. The counter wraps to 0 by itself. */
INLINE int segment_claim(const jpeg_args &args)
{
    return atomicInc(&args.progress->next_segment, gridDim.x - 1);
}

template <class Layout> INLINE segment segment_locate(const jpeg_args &args, unsigned index)
{
    segment s;
    s.index = index;
    s.region = index / args.segments_per_region;
    s.index_in_region = index % args.segments_per_region;
    s.x = (unsigned)s.region % args.columns * args.region_width;
    s.y = (unsigned)s.region / args.columns * args.region_height;
    s.width = min(args.region_width, args.picture.shape.width - s.x);
    s.height = min(args.region_height, args.picture.shape.height - s.y);
    s.mcus_per_row = (s.width - 1u) / Layout::mcu_side + 1;
    s.first_mcu = s.index_in_region * Layout::mcus;
    int left = s.mcus_per_row * ((s.height - 1u) / Layout::mcu_side + 1) - s.first_mcu;
    bool is_skipped = args.versions && args.versions[s.region] <= args.since;
    s.mcu_count = is_skipped ? 0 : clamp_int(left, 0, Layout::mcus);
    s.ends_file = left <= Layout::mcus;
    return s;
}

/* Each thread has a column of 64 words, all in one bank. It holds in turn the block's samples, its
 * coefficients, its bits and its bytes, each written over the one before. */
extern __shared__ __align__(16) unsigned columns[];

struct column {
    int thread;
    __device__ unsigned &operator[](int row) const
    {
        return columns[row * THREADS + thread];
    }
};

struct sums {
    unsigned before, total;
};

/* Adds up over the block of threads. Each use needs a `scratch` of its own. */
INLINE sums sum_over_threads(unsigned value, unsigned (&scratch)[WARPS])
{
    unsigned lane = threadIdx.x % 32, warp = threadIdx.x / 32, through = value;
    for (int step = 1; step < 32; step *= 2) {
        unsigned earlier = __shfl_up_sync(ALL_LANES, through, step);
        through += lane >= step ? earlier : 0;
    }
    if (lane == 31)
        scratch[warp] = through;
    __syncthreads();
    sums result = {through - value, 0};
    for (int i = 0; i < WARPS; i++) {
        result.before += i < warp ? scratch[i] : 0;
        result.total += scratch[i];
    }
    return result;
}
