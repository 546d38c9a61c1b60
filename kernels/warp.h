/* Work that goes in stages within one warp, which needs no barrier with the rest of its block. On
 * the GPU 32 lanes divide each WARP_FOR between them. On the CPU there is one lane, and a WARP_FOR
 * is a plain loop. Code outside a WARP_FOR runs in every lane, and must take the same path in all.
 */
#pragma once

#include "kernels/kernel.h"

#ifdef __CUDACC__

#define WARP_LANE ((int)threadIdx.x & 31) /* the mask tells the compiler its range */
enum { WARP_SIZE = KERNEL_BLOCK_WIDTH };

/* Declares `name` as a pointer to uninitialised memory that the lanes share. */
#define WARP_SHARED(Type, name)                                                                    \
    __shared__ Type name##_of_warp[KERNEL_BLOCK_HEIGHT];                                           \
    Type *name = &name##_of_warp[threadIdx.y]

#else

#define WARP_LANE 0
enum { WARP_SIZE = 1 };

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define WARP_SHARED(Type, name) Type name##_memory, *name = &name##_memory

#endif

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define WARP_FOR(i, first, end) for (int i = (first) + WARP_LANE; i < (end); i += WARP_SIZE)

/* Ends a stage: what each lane wrote, all can now read. */
INLINE void warp_sync(void)
{
#ifdef __CUDACC__
    __syncwarp();
#endif
}

/* Gives every lane the sum of their values. */
INLINE unsigned warp_sum(unsigned value)
{
#if __CUDA_ARCH__ >= 800
    value = __reduce_add_sync(~0u, value);
#elif defined(__CUDACC__)
    for (int distance = WARP_SIZE / 2; distance > 0; distance /= 2)
        value += __shfl_xor_sync(~0u, value, distance);
#endif
    return value;
}

/* Gives each lane the sum of the values up to its own. */
INLINE unsigned warp_running_sum(unsigned value)
{
#ifdef __CUDACC__
    for (int distance = 1; distance < WARP_SIZE; distance *= 2) {
        unsigned earlier = __shfl_up_sync(~0u, value, distance);
        value += WARP_LANE >= distance ? earlier : 0;
    }
#endif
    return value;
}

/* Gives every lane the bits that any has. */
INLINE unsigned warp_or(unsigned value)
{
#if __CUDA_ARCH__ >= 800
    value = __reduce_or_sync(~0u, value);
#elif defined(__CUDACC__)
    for (int distance = WARP_SIZE / 2; distance > 0; distance /= 2)
        value |= __shfl_xor_sync(~0u, value, distance);
#endif
    return value;
}

/* Gives every lane the least of their values. */
INLINE unsigned warp_least(unsigned value)
{
#if __CUDA_ARCH__ >= 800
    value = __reduce_min_sync(~0u, value);
#elif defined(__CUDACC__)
    for (int distance = WARP_SIZE / 2; distance > 0; distance /= 2)
        value = min(value, __shfl_xor_sync(~0u, value, distance));
#endif
    return value;
}

/* The same for the two halves of a warp, which the GPU runs side by side:
 *
 *     WARP_HALVES (half) { HALF_WARP_FOR (i, count) ... half_warp_least(value) ... }
 *
 * The count is at most 16. */
#ifdef __CUDACC__
#define WARP_HALVES(half) for (int half = WARP_LANE / 16, once = 1; once; once = 0)
#define HALF_WARP_FOR(i, end) for (int i = WARP_LANE & 15, first = 1; first && i < (end); first = 0)
#else
// NOLINTBEGIN(bugprone-macro-parentheses)
#define WARP_HALVES(half) for (int half = 0; half < 2; half++)
#define HALF_WARP_FOR(i, end) for (int i = 0; i < (end); i++)
// NOLINTEND(bugprone-macro-parentheses)
#endif

INLINE unsigned half_warp_least(unsigned value)
{
#ifdef __CUDACC__
    bool is_upper = WARP_LANE >= 16;
    unsigned lower = warp_least(is_upper ? ~0u : value), upper = warp_least(is_upper ? value : ~0u);
    value = is_upper ? upper : lower;
#endif
    return value;
}
