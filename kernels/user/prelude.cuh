/* What a user's kernel is compiled after, by NVRTC or by the host's C++ compiler. Our own names
 * stay in a namespace, so that the user may have a vec4 or a plane too. */

#ifdef __CUDACC__
#define INFINITY __int_as_float(0x7f800000)
#define NAN __int_as_float(0x7fc00000)
#define M_E 2.7182818284590452354
#define M_LN2 0.69314718055994530942
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440
#define FARGLASS_EXPORTED
#else
#define FARGLASS_EXPORTED __attribute__((visibility("default")))
#include "kernels/user/host_math.cuh"
#include "kernels/user/host_types.cuh"
#endif

/* NVRTC has no standard headers. These are the parts of them that kernels use. */
#define CUDART_PI_F 3.141592654f
#define CUDART_INF_F INFINITY
#define CUDART_NAN_F NAN
#define FLT_EPSILON 1.19209290e-7f
#define FLT_MAX 3.40282347e+38f
#define FLT_MIN 1.17549435e-38f
#define INT_MAX 2147483647
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 4294967295u
#define UINT32_MAX UINT_MAX
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long long int64_t;
typedef unsigned char uint8_t, uchar;
typedef unsigned short uint16_t, ushort;
typedef unsigned int uint32_t, uint;
typedef unsigned long long uint64_t;

namespace farglass
{
#include "kernels/plane.h"

typedef struct plane image;

#ifdef __CUDACC__
INLINE float4 image_load(const image &from, int x, int y)
{
    vec4 value = plane_load(&from, x, y);
    return make_float4(value[0], value[1], value[2], value[3]);
}
#else
#include "kernels/span.h"
#include "kernels/user/host_image.cuh"
#endif

/* The user's pixel() or vertex(). */
INLINE float4 farglass_function(int x, int y);
} // namespace farglass

INLINE float2 IMG_SIZE(const farglass::image &image)
{
    return make_float2(image.shape.width, image.shape.height);
}

INLINE float4 IMG_PIXEL(const farglass::image &image, int x, int y)
{
    return farglass::image_load(image, farglass::clamp_int(x, 0, image.shape.width - 1),
                                farglass::clamp_int(y, 0, image.shape.height - 1));
}

/* Bilinear, with (0, 0) at the top left corner and (1, 1) at the bottom right. */
INLINE float4 IMG_NORM_PIXEL(const farglass::image &image, float u, float v)
{
    float2 size = IMG_SIZE(image);
    float x = farglass::clamp_float(u * size.x - 0.5f, 0, size.x - 1);
    float y = farglass::clamp_float(v * size.y - 0.5f, 0, size.y - 1);
    int left = x, top = y;
    float4 sum = make_float4(0, 0, 0, 0);
    for (int corner = 0; corner < 4; corner++) {
        int right = corner & 1, below = corner >> 1;
        float weight = (right ? x - left : 1 - (x - left)) * (below ? y - top : 1 - (y - top));
        float4 value = IMG_PIXEL(image, left + right, top + below);
        sum = make_float4(sum.x + weight * value.x, sum.y + weight * value.y,
                          sum.z + weight * value.z, sum.w + weight * value.w);
    }
    return sum;
}

/* A vertex's fourth number, from a colour in 0..1. */
INLINE float pack_color(float red, float green, float blue)
{
    return __uint_as_float(farglass::sample_quantize(red, 255) |
                           farglass::sample_quantize(green, 255) << 8 |
                           farglass::sample_quantize(blue, 255) << 16);
}

#ifdef __CUDACC__
extern "C" __global__ void farglass_entry(const __grid_constant__ farglass::image output)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= output.shape.width || y >= output.shape.height)
        return;
    float4 value = farglass::farglass_function(x, y);
    farglass::plane_store(&output, x, y, farglass::vec4_of(value.x, value.y, value.z, value.w));
}
#else
/* Fills the span that starts at `x`. Past the picture's edge it repeats the `last` column, so that
 * no pixel takes a scalar remainder loop, whose maths functions would round differently. */
extern "C" FARGLASS_EXPORTED __attribute__((flatten)) void
farglass_entry(farglass::span *__restrict span, int x, int y, int last)
{
    for (int i = 0; i < farglass::SPAN; i++) {
        float4 value = farglass::farglass_function(min(x + i, last), y);
        span->channel[0][i] = value.x;
        span->channel[1][i] = value.y;
        span->channel[2][i] = value.z;
        span->channel[3][i] = value.w;
    }
}
#endif

#undef INLINE
