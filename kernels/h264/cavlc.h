/* The entropy code of one block of levels (9.2). */
#pragma once

#include "kernels/h264/bits.h"
#include "kernels/h264/cavlc_tables.h"

/* A block's levels in zigzag order. An AC block's start at its second. */
struct levels {
    const short *values;
    unsigned mask; /* a bit for each that is not 0 */
    int size;      /* 16; 15 without the DC; 4 for chroma DC */
};

INLINE struct levels levels_of(const short *values, unsigned mask, int size)
{
    int skipped = size == 15;
    struct levels levels = {values + skipped, mask >> skipped, size};
    return levels;
}

INLINE void put_code(struct bit_writer *writer, unsigned code)
{
    put_bits(writer, code & 15, (code >> 4) + 1);
}

INLINE void put_coeff_token(struct bit_writer *writer, int size, int context, int count, int ones)
{
    if (size > 4 && context >= 8)
        put_bits(writer, count ? (count - 1) << 2 | ones : 3, 6);
    else
        put_code(writer, coeff_token_codes[size == 4 ? 3 : int_min(context / 2, 2)][ones][count]);
}

/* The least QP keeps levels within the reach of prefix 15, which is Baseline's longest. */
INLINE void put_level(struct bit_writer *writer, int code, int suffix_length)
{
    int escape = suffix_length ? 15 << suffix_length : 30;
    if (code >= escape)
        put_bits(writer, 1 << 12 | (code - escape), 16 + 12);
    else if (suffix_length == 0 && code >= 14)
        put_bits(writer, 1 << 4 | (code - 14), 15 + 4);
    else
        put_bits(writer, 1 << suffix_length | (code & ((1 << suffix_length) - 1)),
                 (code >> suffix_length) + 1 + suffix_length);
}

/* Those that `mask` has left after the trailing ones, from the last to the first. */
INLINE void put_large_levels(struct bit_writer *writer, const short *values, unsigned mask,
                             int count, int ones)
{
    int suffix_length = count > 10 && ones < 3, known = ones < 3 ? 2 : 0;
    for (; mask; known = 0) {
        int at = highest_bit(mask), size = int_abs(values[at]);
        mask ^= 1u << at;
        put_level(writer, 2 * size - 2 + (values[at] < 0) - known, suffix_length);
        suffix_length = int_max(suffix_length, 1);
        suffix_length += suffix_length < 6 && size > 3 << (suffix_length - 1);
    }
}

INLINE void put_zeros(struct bit_writer *writer, unsigned mask, int count, int size)
{
    int last = highest_bit(mask), zeros = last + 1 - count;
    if (count < size)
        put_code(writer, total_zeros_codes[count - 1 + (size == 4 ? 15 : 0)][zeros]);
    for (mask ^= 1u << last; mask && zeros > 0; mask ^= 1u << last) {
        int run = last - highest_bit(mask) - 1;
        put_code(writer, run_before_codes[int_min(zeros, 7) - 1][run]);
        zeros -= run;
        last -= run + 1;
    }
}

/* `context` is nC: about how many levels the blocks beside it have. */
INLINE void put_levels(struct bit_writer *writer, struct levels levels, int context)
{
    int count = count_bits(levels.mask), ones = 0;
    unsigned rest = levels.mask, signs = 0;
    for (; rest && ones < 3 && int_abs(levels.values[highest_bit(rest)]) == 1; ones++) {
        signs = signs << 1 | (levels.values[highest_bit(rest)] < 0);
        rest ^= 1u << highest_bit(rest);
    }
    put_coeff_token(writer, levels.size, context, count, ones);
    if (ones)
        put_bits(writer, signs, ones);
    put_large_levels(writer, levels.values, rest, count, ones);
    if (count)
        put_zeros(writer, levels.mask, count, levels.size);
}

INLINE int levels_bits(struct levels levels, int context)
{
    struct bit_writer counter = {0};
    put_levels(&counter, levels, context);
    return counter.position;
}
