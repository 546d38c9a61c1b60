/* Functions that libm has, in forms that vectorise and give the same bits on both back ends. */
#pragma once

#include "kernels/compat.h"

#define FLOAT_INFINITY bits_float(0x7f800000u)
#define FLOAT_LARGEST 3.40282347e38f

/* Both give `b` where either is NaN. */
INLINE float lesser(float a, float b)
{
    return a < b ? a : b;
}

INLINE float greater(float a, float b)
{
    return a > b ? a : b;
}

INLINE bool is_finite(float value)
{
    return fabsf(value) <= FLOAT_LARGEST;
}

/* Within 2e-7, or an ulp. Minus infinity for what is not positive. */
INLINE float binary_log(float value)
{
    int exponent = (int)(float_bits(value) - float_bits(0.70710678f)) >> 23;
    float mantissa = bits_float(float_bits(value) - ((unsigned)exponent << 23));
    float z = (mantissa - 1) / (mantissa + 1), square = z * z;
    float series =
        2.88539008f + square * (0.96179669f + square * (0.57707802f + square * 0.41219858f));
    float result = (float)exponent + z * series;
    return value > 0 ? (is_finite(value) ? result : value) : -FLOAT_INFINITY;
}

/* Within 3e-7 of the result. Powers of -127 and below give 0. */
INLINE float binary_exp(float power)
{
    power = clamp_float(power, -127, 127);
    int biased = (int)(power + 127.5f);
    float f = power - (float)(biased - 127);
    float tail = 0.05550411f + f * (0.00961813f + f * (0.00133336f + f * 0.00015404f));
    return (1 + f * (0.69314718f + f * (0.24022651f + f * tail))) *
           bits_float((unsigned)biased << 23);
}

/* For a positive `power`. A negative `base` counts as 0. */
INLINE float raised(float base, float power)
{
    return binary_exp(binary_log(base) * power);
}

/* Scaled first, so that the squares neither overflow nor vanish. */
INLINE float vector_length(float x, float y, float z)
{
    float most = greater(greater(fabsf(x), fabsf(y)), greater(fabsf(z), 1e-37f));
    /* A power of two scales exactly. */
    float unit = bits_float(float_bits(lesser(most, 1e37f)) & 0x7f800000u);
    float inverse = bits_float(0x7f000000u - float_bits(unit));
    x *= inverse, y *= inverse, z *= inverse;
    return unit * sqrtf(x * x + y * y + z * z);
}
