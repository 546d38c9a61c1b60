/* Numbers that many threads update at once. */
#pragma once

#include "kernels/compat.h"

/* Most offers lose, and a plain read finds that out more cheaply than an atomic operation. */
INLINE void lower_to(unsigned long long *least, unsigned long long offer)
{
#ifdef __CUDACC__
    if (offer < __ldcg(least))
        atomicMin(least, offer);
#else
    unsigned long long seen = __atomic_load_n(least, __ATOMIC_RELAXED);
    while (offer < seen && !__atomic_compare_exchange_n(least, &seen, offer, true, __ATOMIC_RELAXED,
                                                        __ATOMIC_RELAXED))
        continue;
#endif
}

/* For a thread that makes many offers in a row. On a GPU it would wait for each read, where it need
 * not wait for an atomic operation whose result it ignores. */
INLINE void lower_without_waiting(unsigned long long *least, unsigned long long offer)
{
#ifdef __CUDACC__
    atomicMin(least, offer);
#else
    lower_to(least, offer);
#endif
}

/* For a grid of 32 columns, all of which call it: on a GPU a row is then a warp, which makes one
 * offer. */
INLINE void raise_from_row(unsigned long long *greatest, unsigned long long offer)
{
#ifdef __CUDACC__
    for (int distance = 16; distance > 0; distance /= 2)
        offer = max(offer, __shfl_xor_sync(~0u, offer, distance));
    if (threadIdx.x == 0 && offer && offer > __ldcg(greatest))
        atomicMax(greatest, offer);
#else
    unsigned long long seen = __atomic_load_n(greatest, __ATOMIC_RELAXED);
    while (offer > seen && !__atomic_compare_exchange_n(greatest, &seen, offer, true,
                                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
#endif
}

/* Returns what the sum was before. */
INLINE unsigned long long add_to(unsigned long long *sum, unsigned long long amount)
{
#ifdef __CUDACC__
    return atomicAdd(sum, amount);
#else
    return __atomic_fetch_add(sum, amount, __ATOMIC_RELAXED);
#endif
}

INLINE void add_to_int(int *sum, int amount)
{
#ifdef __CUDACC__
    atomicAdd(sum, amount);
#else
    __atomic_fetch_add(sum, amount, __ATOMIC_RELAXED);
#endif
}

/* For a flag that is only ever set. */
INLINE void set_flag(int *flag)
{
#ifdef __CUDACC__
    *flag = 1;
#else
    __atomic_store_n(flag, 1, __ATOMIC_RELAXED);
#endif
}
