/* Numbers that many threads update at once. */
#pragma once

#include "kernels/compat.h"

/* Most values are not lower, and a plain read finds that out more cheaply than an atomic operation.
 */
INLINE void atomic_min(unsigned long long *least, unsigned long long value)
{
#ifdef __CUDACC__
    if (value < __ldcg(least))
        atomicMin(least, value);
#else
    unsigned long long seen = __atomic_load_n(least, __ATOMIC_RELAXED);
    while (value < seen && !__atomic_compare_exchange_n(least, &seen, value, true, __ATOMIC_RELAXED,
                                                        __ATOMIC_RELAXED))
        continue;
#endif
}

/* For a thread that has many values in a row. On a GPU it would wait for each read, where it need
 * not wait for an atomic operation whose result it ignores. */
INLINE void atomic_min_no_read(unsigned long long *least, unsigned long long value)
{
#ifdef __CUDACC__
    atomicMin(least, value);
#else
    atomic_min(least, value);
#endif
}

/* For a grid of 32 columns, all of which call it: on a GPU a row is then a warp, which needs one
 * atomic operation. */
INLINE void atomic_max_of_row(unsigned long long *greatest, unsigned long long value)
{
#ifdef __CUDACC__
    for (int distance = 16; distance > 0; distance /= 2)
        value = max(value, __shfl_xor_sync(~0u, value, distance));
    if (threadIdx.x == 0 && value && value > __ldcg(greatest))
        atomicMax(greatest, value);
#else
    unsigned long long seen = __atomic_load_n(greatest, __ATOMIC_RELAXED);
    while (value > seen && !__atomic_compare_exchange_n(greatest, &seen, value, true,
                                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
#endif
}

/* Returns what the sum was before. */
INLINE unsigned long long atomic_add_64(unsigned long long *sum, unsigned long long amount)
{
#ifdef __CUDACC__
    return atomicAdd(sum, amount);
#else
    return __atomic_fetch_add(sum, amount, __ATOMIC_RELAXED);
#endif
}

INLINE void atomic_add(unsigned *sum, unsigned amount)
{
#ifdef __CUDACC__
    atomicAdd(sum, amount);
#else
    __atomic_fetch_add(sum, amount, __ATOMIC_RELAXED);
#endif
}

INLINE void atomic_or(unsigned *word, unsigned bits)
{
#ifdef __CUDACC__
    atomicOr(word, bits);
#else
    __atomic_fetch_or(word, bits, __ATOMIC_RELAXED);
#endif
}

/* For a flag that is only ever set. */
INLINE void atomic_set_flag(int *flag)
{
#ifdef __CUDACC__
    *flag = 1;
#else
    __atomic_store_n(flag, 1, __ATOMIC_RELAXED);
#endif
}
