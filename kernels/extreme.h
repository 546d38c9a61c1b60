/* The least or greatest of what many threads offer. Most offers lose, and a plain read finds that
 * out more cheaply than an atomic operation. */
#pragma once

#include "kernels/compat.h"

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

/* For a grid of 32 columns, all of which call it: on a GPU a row is then a warp, which makes one
 * offer. */
INLINE void raise_from_row(unsigned *greatest, unsigned offer)
{
#ifdef __CUDACC__
    for (int distance = 16; distance > 0; distance /= 2)
        offer = max(offer, __shfl_xor_sync(~0u, offer, distance));
    if (threadIdx.x == 0 && offer > __ldcg(greatest))
        atomicMax(greatest, offer);
#else
    unsigned seen = __atomic_load_n(greatest, __ATOMIC_RELAXED);
    while (offer > seen && !__atomic_compare_exchange_n(greatest, &seen, offer, true,
                                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
#endif
}
