/* IEEE 754 half precision, rounding to nearest even. */
#pragma once

#include "kernels/compat.h"

INLINE float half_to_float(unsigned short half)
{
#ifdef __CUDACC__
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(half));
    return value;
#else
    unsigned shifted = (half & 0x7fffu) << 13;
    /* Through an integer: Intel's cores stall for over a hundred cycles on a subnormal float. */
    unsigned subnormal = float_bits((float)(half & 0x3ff) * 0x1p-24f);
    unsigned magnitude = shifted >= 0x7c00u << 13 ? shifted | 0x7f800000u
                         : shifted < 0x400u << 13 ? subnormal
                                                  : shifted + (112u << 23);
    return bits_float(magnitude | (half & 0x8000u) << 16);
#endif
}

INLINE unsigned short float_to_half(float value)
{
#ifdef __CUDACC__
    unsigned short half;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half) : "f"(value));
    return half;
#else
    unsigned bits = float_bits(value) & 0x7fffffffu;
    /* Beside 0.5, a float's last place is worth a subnormal half's, so the sum rounds for us. */
    unsigned subnormal = float_bits(bits_float(bits) + 0.5f) - float_bits(0.5f);
    unsigned normal = (bits - (112u << 23) + 0xfffu + (bits >> 13 & 1)) >> 13;
    unsigned magnitude = bits > 0x7f800000u    ? 0x7e00u
                         : bits >= 0x47800000u ? 0x7c00u
                         : bits < 0x38800000u  ? subnormal
                                               : normal;
    return (unsigned short)(magnitude | (float_bits(value) >> 16 & 0x8000u));
#endif
}
