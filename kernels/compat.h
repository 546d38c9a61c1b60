/* Lets the same maths build as C for the CPU and as CUDA for the GPU. NVRTC has no system
 * headers, so code that users' kernels include sticks to the built-in types. */
#pragma once

#ifdef __CUDACC__

#define INLINE static __device__ __forceinline__

/* Before a loop that indexes an array which should stay in registers. */
#define UNROLLED _Pragma("unroll")

/* Aligned as on the CPU, so that arguments which hold one are laid out alike on both. */
struct __align__(16) vec4
{
    float lane[4];
    __device__ float &operator[](int i)
    {
        return lane[i];
    }
    __device__ float operator[](int i) const
    {
        return lane[i];
    }
};

#define VEC4_OPERATOR(op)                                                                          \
    static __device__ inline vec4 operator op(vec4 a, vec4 b)                                      \
    {                                                                                              \
        return {{a[0] op b[0], a[1] op b[1], a[2] op b[2], a[3] op b[3]}};                         \
    }                                                                                              \
    static __device__ inline vec4 operator op(vec4 a, float b)                                     \
    {                                                                                              \
        return {{a[0] op b, a[1] op b, a[2] op b, a[3] op b}};                                     \
    }
VEC4_OPERATOR(+)
VEC4_OPERATOR(-)
VEC4_OPERATOR(*)
VEC4_OPERATOR(/)

#else

#include <math.h>
#include <stdbool.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 8")

/* Builds a function twice, and lets the loader pick AVX2 where the CPU has it. Sanitized code
 * is not vectorised, and the loader would pick before ThreadSanitizer has started. */
#if __x86_64__ && !__clang__ && !__SANITIZE_THREAD__ && !__SANITIZE_ADDRESS__
#define VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define VECTORISED
#endif

typedef float vec4 __attribute__((vector_size(16)));

#endif

INLINE vec4 vec4_of(float r, float g, float b, float a)
{
    vec4 value = {r, g, b, a};
    return value;
}

/* NaN becomes `low`. */
INLINE float clamp_float(float value, float low, float high)
{
    value = value > low ? value : low;
    return value < high ? value : high;
}

INLINE int clamp_int(int value, int low, int high)
{
    return value < low ? low : value > high ? high : value;
}

INLINE unsigned float_bits(float value)
{
    unsigned bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

INLINE float bits_float(unsigned bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}
