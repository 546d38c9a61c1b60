/*{ "FORMAT": "r32f", "SIZE": [150, 28] }*/
// Row y is the function of that number in test_kernels.py, at t from 0.01 to 1.5.
#include <cuda_runtime.h>
#include <float.h>
#include <helper_math.h>
#include <math.h>
#include <stdint.h>

// Names that the program also has, behind the scenes.
typedef float4 vec4;
__device__ float plane(float3 at)
{
    return at.y;
}

__constant__ float weights[] = {1, 2, 4};

template <class T> __host__ __device__ __forceinline__ T twice(T value)
{
    return value + value;
}

// clang-format off
__device__ float row(int number, int x, float t)
{
    float3 a = make_float3(t, 1, -2), b = make_float3(make_float2(0.5f, t), 3);
    float sine, cosine;
    switch (number) {
    case 0: return sinf(9 * t) + cosf(9 * t);
    case 1: return sin(t) * cos(2.0 * t) + tan(t / 2);
    case 2: return __sinf(t) + __cosf(t) + __expf(t) + __logf(t) + __powf(t, 2.5f);
    case 3: return expf(t) + exp2f(t) + logf(t) + log2f(t) + log10f(t);
    case 4: return powf(t, 1.7f) + pow(t, 3) + pow(t, 0.5f);
    case 5: return sqrtf(t) + rsqrtf(t) + cbrtf(t) + hypotf(t, 2) + norm3df(t, 1, 2);
    case 6: return atan2f(t, -1) + asinf(t / 2) + acosf(t / 2) + atanf(t);
    case 7: return tanhf(t) + sinhf(t) + coshf(t) + erff(t);
    case 8: return sinpif(t) + 2 * cospif(t);
    case 9: sincosf(t, &sine, &cosine); return sine - cosine;
    case 10: return floorf(x / 4.0f - 9) + 100 * ceilf(x / 4.0f - 9);
    case 11: return roundf(x / 4.0f - 9) + 100 * rintf(x / 4.0f - 9);
    case 12: return fmodf(x - 70, 8) + truncf(x / 4.0f - 9);
    case 13: return fminf(t, NAN) + fmaxf(NAN, t) + min(t, 0.5f) + max(x, 70) + min(t, 0.25);
    case 14: return abs(x - 70) + abs(t - 1) + fabsf(-t) + copysignf(t, -1);
    case 15: return __saturatef(2 * t - 1) + __fdividef(1, t) + fmaf(t, t, 1);
    case 16: return __float2int_rn(x / 2.0f) + 100 * __float2int_rd(-x / 4.0f);
    case 17: return __int_as_float(__float_as_int(t) + (1 << 23));
    case 18: return __popc(x) + 10 * __clz(x) + 1000 * __ffs(x);
    case 19: return (__brev(x) >> 24) + __umulhi(x, 1u << 30);
    case 20: return (uint32_t)x * 2654435761u >> 16;
    case 21: return isnan(t * NAN) + 2 * isinf(t * INFINITY) + 4 * isfinite(FLT_MAX);
    case 22: return weights[x % 3] + twice(t) + (float)M_PI + plane(a);
    case 23: return dot(a, b) + length(a - b);
    case 24: return cross(a, b).x + normalize(2 * a + 1).z;
    case 25: return lerp(a, b, 0.25f).x + clamp(a * b, 0.0f, 1.0f).y + smoothstep(0.2f, 1, t);
    case 26: a += b; a *= 2; a /= b; return (-a).x + fmaxf(a, b).z + floorf(b / 0.7f).z;
    case 27: return reflect(a, make_float3(0.6f, 0.8f, 0)).y + make_uchar4(1, 2, x, 4).z;
    default: return 0;
    }
}
// clang-format on

__device__ vec4 pixel(int x, int y)
{
    return make_float4(row(y, x, (x + 1) / 100.0f));
}
