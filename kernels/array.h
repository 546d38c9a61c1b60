/* Arrays as other programs lay them out: any element type, byte order and strides. */
#pragma once

#include "kernels/kernel.h"
#include "kernels/plane.h"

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
    ELEMENT_COUNT,
};

/* A batch of images. Strides and offsets are in bytes, and may be negative or zero. On the GPU,
 * elements are aligned to their size. */
struct array {
    const unsigned char *data; /* the first image's top left pixel */
    enum element element;
    bool is_swapped; /* not in this machine's byte order */
    int count, height, width, channels;
    long long image_stride, row_stride, column_stride;
    long long channel_offsets[4];
};

/* Fills a plane with the batch, `columns` images to a row. Cells past the last image are zero. */
struct unpack_args {
    struct array from;
    int columns;
    struct plane to;
};

extern const struct kernel unpack_kernel;

INLINE int element_bytes(enum element element)
{
    switch (element) {
    case ELEMENT_U64:
    case ELEMENT_I64:
    case ELEMENT_F64:
        return 8;
    case ELEMENT_U32:
    case ELEMENT_I32:
    case ELEMENT_F32:
        return 4;
    case ELEMENT_U8:
    case ELEMENT_I8:
    case ELEMENT_BOOL:
        return 1;
    default:
        return 2;
    }
}

/* What an image holds it as. */
INLINE enum sample_type element_sample_type(enum element element)
{
    return element == ELEMENT_U8    ? SAMPLE_U8
           : element == ELEMENT_U16 ? SAMPLE_U16
           : element == ELEMENT_F16 ? SAMPLE_F16
                                    : SAMPLE_F32;
}

INLINE unsigned long long element_bits(const unsigned char *at, int bytes, bool is_swapped)
{
#ifdef __CUDACC__
    return bytes == 2   ? *(const unsigned short *)at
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

INLINE double element_value(const unsigned char *at, enum element element, bool is_swapped)
{
    switch (element) {
    case ELEMENT_U8:
        return *at;
    case ELEMENT_U16:
        return (unsigned short)element_bits(at, 2, is_swapped);
    case ELEMENT_U32:
        return (unsigned)element_bits(at, 4, is_swapped);
    case ELEMENT_U64:
        return (double)element_bits(at, 8, is_swapped);
    case ELEMENT_I8:
        return (signed char)*at;
    case ELEMENT_I16:
        return (short)element_bits(at, 2, is_swapped);
    case ELEMENT_I32:
        return (int)element_bits(at, 4, is_swapped);
    case ELEMENT_I64:
        return (double)(long long)element_bits(at, 8, is_swapped);
    case ELEMENT_F16:
        return half_to_float((unsigned short)element_bits(at, 2, is_swapped));
    case ELEMENT_BF16:
        return bits_float((unsigned)element_bits(at, 2, is_swapped) << 16);
    case ELEMENT_F32:
        return bits_float((unsigned)element_bits(at, 4, is_swapped));
    case ELEMENT_F64:
        return bits_double(element_bits(at, 8, is_swapped));
    default:
        return *at != 0;
    }
}

INLINE double array_value(const struct array *array, const unsigned char *pixel, int channel)
{
    return element_value(pixel + array->channel_offsets[channel], array->element,
                         array->is_swapped);
}
