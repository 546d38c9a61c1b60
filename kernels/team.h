/* Work that goes in stages, through memory that is shared within a team. On the GPU a team is a
 * block of threads, which divide each TEAM_FOR between them. On the CPU it is one thread, and a
 * TEAM_FOR is a plain loop that the compiler vectorises. */
#pragma once

#include "kernels/kernel.h"
#include "kernels/maths.h"

#ifdef __CUDACC__

#define TEAM_SHARED __shared__ __align__(16)
#define TEAM_MEMBER ((int)(threadIdx.y * KERNEL_BLOCK_WIDTH + threadIdx.x))
enum { TEAM_SIZE = KERNEL_BLOCK_THREADS };

/* A team runs the function once for each cell of the grid, given by its top left corner. */
#define TEAM_KERNEL(function, Arguments, cell_width, cell_height, gpu_cell_width)                  \
    KERNEL_ENTRY(function, Arguments)                                                              \
    {                                                                                              \
        await_earlier_kernel();                                                                    \
        function(&arguments, blockIdx.x *(cell_width), blockIdx.y *(cell_height));                 \
    }

#else

#define TEAM_SHARED _Alignas(32)
#define TEAM_MEMBER 0
enum { TEAM_SIZE = 1 };

#define TEAM_KERNEL(function, Arguments, cell_width, cell_height, gpu_cell_width)                  \
    KERNEL_LOOPS(function, Arguments, cell_width, cell_height, gpu_cell_width, cell_height)

#endif

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define TEAM_FOR(i, first, end) for (int i = (first) + TEAM_MEMBER; i < (end); i += TEAM_SIZE)

/* Ends a stage: what each member wrote, all can now read. */
INLINE void team_sync(void)
{
#ifdef __CUDACC__
    __syncthreads();
#endif
}

/* Gives every member the least of their values, none of which is NaN. It ends a stage too. */
INLINE float team_least(float value)
{
#ifdef __CUDACC__
    __shared__ float of_warp[KERNEL_BLOCK_HEIGHT];
    for (int distance = KERNEL_BLOCK_WIDTH / 2; distance > 0; distance /= 2)
        value = fminf(value, __shfl_xor_sync(~0u, value, distance));
    if (threadIdx.x == 0)
        of_warp[threadIdx.y] = value;
    __syncthreads();
    for (int warp = 0; warp < KERNEL_BLOCK_HEIGHT; warp++)
        value = fminf(value, of_warp[warp]);
    __syncthreads();
#endif
    return value;
}

INLINE void team_increment(unsigned *shared_count)
{
#ifdef __CUDACC__
    atomicAdd(shared_count, 1);
#else
    ++*shared_count;
#endif
}

/* True in the last of `teams` to call it, which then sees what member 0 of each has written. The
 * count starts at 0, and is left so. */
INLINE bool team_is_last(unsigned *count, unsigned teams)
{
#ifdef __CUDACC__
    bool is_last = false;
    if (TEAM_MEMBER == 0) {
        __threadfence();
        is_last = atomicInc(count, teams - 1) == teams - 1;
        __threadfence();
    }
    return __syncthreads_or(is_last);
#else
    if (__atomic_add_fetch(count, 1, __ATOMIC_ACQ_REL) != teams)
        return false;
    *count = 0;
    return true;
#endif
}
