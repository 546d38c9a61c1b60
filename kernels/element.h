/* The types that an array's elements can have, and how to read each. */
#pragma once

#include "kernels/half.h"
#include "kernels/shape.h"

/* The publishers' protocol uses these numbers. */
enum element {
    ELEMENT_U8,
    ELEMENT_U16,
    ELEMENT_U32,
    ELEMENT_U64,
    ELEMENT_I8,
    ELEMENT_I16,
    ELEMENT_I32,
    ELEMENT_I64,
    ELEMENT_F16,
    ELEMENT_BF16,
    ELEMENT_F32,
    ELEMENT_F64,
    ELEMENT_BOOL,
    ELEMENT_C64, /* two floats: the real part, then the imaginary one */
    ELEMENT_C128,
    ELEMENT_F8_E4M3FN,
    ELEMENT_F8_E5M2,
    ELEMENT_F8_E4M3FNUZ,
    ELEMENT_F8_E5M2FNUZ,
    ELEMENT_F8_E8M0,
    ELEMENT_COUNT,
};

INLINE int element_bytes(enum element element)
{
    switch (element) {
    case ELEMENT_C128:
        return 16;
    case ELEMENT_U64:
    case ELEMENT_I64:
    case ELEMENT_F64:
    case ELEMENT_C64:
        return 8;
    case ELEMENT_U32:
    case ELEMENT_I32:
    case ELEMENT_F32:
        return 4;
    case ELEMENT_U16:
    case ELEMENT_I16:
    case ELEMENT_F16:
    case ELEMENT_BF16:
        return 2;
    default:
        return 1;
    }
}

/* Bool counts as an integer. */
INLINE bool element_is_integer(enum element element)
{
    return element <= ELEMENT_I64 || element == ELEMENT_BOOL;
}

INLINE bool element_is_signed_integer(enum element element)
{
    return element >= ELEMENT_I8 && element <= ELEMENT_I64;
}

INLINE bool element_is_complex(enum element element)
{
    return element == ELEMENT_C64 || element == ELEMENT_C128;
}

/* The type of each part of a complex number. Any other type is its own. */
INLINE enum element element_part(enum element element)
{
    return element == ELEMENT_C64 ? ELEMENT_F32 : element == ELEMENT_C128 ? ELEMENT_F64 : element;
}

/* Whether it has values that a float cannot hold. */
INLINE bool element_is_wide(enum element element)
{
    enum element part = element_part(element);
    return element_bytes(part) >= 4 && part != ELEMENT_F32;
}

/* What an image holds it as. */
INLINE enum sample_type element_sample_type(enum element element)
{
    return element == ELEMENT_U8    ? SAMPLE_U8
           : element == ELEMENT_U16 ? SAMPLE_U16
           : element == ELEMENT_F16 ? SAMPLE_F16
                                    : SAMPLE_F32;
}

/* Up to eight bytes, in this machine's order. On the GPU they are aligned, and never swapped. */
INLINE unsigned long long element_bits(const unsigned char *at, int bytes, bool is_swapped)
{
#ifdef __CUDACC__
    return bytes == 1   ? *at
           : bytes == 2 ? *(const unsigned short *)at
           : bytes == 4 ? *(const unsigned *)at
                        : *(const unsigned long long *)at;
#else
    unsigned long long bits = 0;
    memcpy(&bits, at, bytes);
    return is_swapped ? __builtin_bswap64(bits) >> (64 - 8 * bytes) : bits;
#endif
}

INLINE double bits_double(unsigned long long bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* A finite 8-bit float with a sign, and `mantissa_bits` below its exponent. */
INLINE float minifloat_value(unsigned bits, int mantissa_bits, int bias)
{
    int exponent = (int)(bits & 0x7f) >> mantissa_bits;
    int mantissa = (int)(bits & ((1u << mantissa_bits) - 1)) | (exponent > 0) << mantissa_bits;
    int power = (exponent > 0 ? exponent : 1) - bias - mantissa_bits;
    float magnitude = (float)mantissa * bits_float((unsigned)(power + 127) << 23);
    return bits & 0x80 ? -magnitude : magnitude;
}

INLINE float float8_value(unsigned bits, enum element element)
{
    const float not_a_number = bits_float(0x7fc00000);
    switch (element) {
    case ELEMENT_F8_E4M3FN:
        return (bits & 0x7f) == 0x7f ? not_a_number : minifloat_value(bits, 3, 7);
    case ELEMENT_F8_E5M2:
        return half_to_float((unsigned short)(bits << 8));
    case ELEMENT_F8_E4M3FNUZ:
        return bits == 0x80 ? not_a_number : minifloat_value(bits, 3, 8);
    case ELEMENT_F8_E5M2FNUZ:
        return bits == 0x80 ? not_a_number : minifloat_value(bits, 2, 16);
    default: /* a power of two, from 2^-127 */
        return bits == 0xff ? not_a_number : bits_float(bits ? bits << 23 : 1u << 22);
    }
}

/* The number that an element's bits stand for. The type is not complex. */
INLINE double element_decode(unsigned long long bits, enum element element)
{
    switch (element) {
    case ELEMENT_U8:
    case ELEMENT_U16:
        return (int)bits;
    case ELEMENT_U32:
        return (unsigned)bits;
    case ELEMENT_U64:
        return (double)bits;
    case ELEMENT_I8:
        return (signed char)bits;
    case ELEMENT_I16:
        return (short)bits;
    case ELEMENT_I32:
        return (int)bits;
    case ELEMENT_I64:
        return (double)(long long)bits;
    case ELEMENT_F16:
        return half_to_float((unsigned short)bits);
    case ELEMENT_BF16:
        return bits_float((unsigned)bits << 16);
    case ELEMENT_F32:
        return bits_float((unsigned)bits);
    case ELEMENT_F64:
        return bits_double(bits);
    case ELEMENT_BOOL:
        return bits != 0;
    default:
        return float8_value((unsigned)bits, element);
    }
}

/* Of a complex number, the real part. */
INLINE double element_value(const unsigned char *at, enum element element, bool is_swapped)
{
    enum element part = element_part(element);
    return element_decode(element_bits(at, element_bytes(part), is_swapped), part);
}
