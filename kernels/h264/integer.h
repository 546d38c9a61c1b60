/* Integer primitives. The encoder uses no floating point, so both back ends decide alike. */
#pragma once

#include "kernels/atomic.h"

#ifdef __CUDACC__
#define TABLE static __device__ const
#define CONSTANT_TABLE static __constant__ const /* for lanes that all read one entry */
#define PRAGMA(text) _Pragma(#text)
#define UNROLLED_BY(count) PRAGMA(unroll count)
#define UNROLLED_BLOCK UNROLLED
#else
#define TABLE static const
#define CONSTANT_TABLE static const
#define UNROLLED_BY(count)
#define UNROLLED_BLOCK _Pragma("GCC unroll 16")
#endif

INLINE int int_min(int a, int b)
{
    return a < b ? a : b;
}

INLINE int int_max(int a, int b)
{
    return a > b ? a : b;
}

INLINE int int_abs(int value)
{
    return value < 0 ? -value : value;
}

INLINE int clamp_sample(int value)
{
    return int_min(int_max(value, 0), 255);
}

/* `bits` is not 0. */
INLINE int highest_bit(unsigned bits)
{
#ifdef __CUDACC__
    return 31 - __clz(bits);
#else
    return 31 - __builtin_clz(bits);
#endif
}

INLINE int count_bits(unsigned bits)
{
#ifdef __CUDACC__
    return __popc(bits);
#else
    return __builtin_popcount(bits);
#endif
}

/* A cost with the index of what has it, such that the least key names the cheapest. */
enum { KEY_INDEX_BITS = 10, KEY_MOST_COST = (1 << (32 - KEY_INDEX_BITS)) - 2 };
#define NO_KEY (~0u)

INLINE unsigned lesser_key(unsigned key, int cost, int index)
{
    unsigned other = (unsigned)int_min(cost, KEY_MOST_COST) << KEY_INDEX_BITS | index;
    return other < key ? other : key;
}

INLINE int key_cost(unsigned key)
{
    return key >> KEY_INDEX_BITS;
}

INLINE int key_index(unsigned key)
{
    return key & ((1 << KEY_INDEX_BITS) - 1);
}
