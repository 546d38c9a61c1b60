/* The cosine transform and quantisation of one block, in a thread's registers. */
#pragma once

#include "kernels/jpeg/samples.cuh"

/* Arai, Agui and Nakajima's factorisation. Its outputs are off by factors that the scales undo. */
template <int STRIDE> INLINE void transform_line(float *line)
{
    float sum[4], difference[4];
    for (int i = 0; i < 4; i++) {
        sum[i] = line[i * STRIDE] + line[(7 - i) * STRIDE];
        difference[i] = line[i * STRIDE] - line[(7 - i) * STRIDE];
    }
    constexpr float COS_4 = 0.707106781f, COS_6 = 0.382683433f, COS_2 = 0.923879533f;

    float outer = sum[0] + sum[3], inner = sum[1] + sum[2];
    float slope = sum[0] - sum[3], bend = slope + (sum[1] - sum[2]);
    line[0] = outer + inner;
    line[4 * STRIDE] = outer - inner;
    line[2 * STRIDE] = slope + COS_4 * bend;
    line[6 * STRIDE] = slope - COS_4 * bend;

    float low = difference[3] + difference[2], high = difference[1] + difference[0];
    float middle = difference[2] + difference[1];
    float turned_low = COS_2 * low - COS_6 * high, turned_high = COS_6 * low + COS_2 * high;
    float plus = difference[0] + COS_4 * middle, minus = difference[0] - COS_4 * middle;
    line[1 * STRIDE] = plus + turned_high;
    line[7 * STRIDE] = plus - turned_high;
    line[5 * STRIDE] = minus + turned_low;
    line[3 * STRIDE] = minus - turned_low;
}

INLINE void transform(float (&block)[64])
{
#pragma unroll
    for (int row = 0; row < 8; row++)
        transform_line<1>(&block[8 * row]);
#pragma unroll
    for (int x = 0; x < 8; x++)
        transform_line<8>(&block[x]);
}

/* An entry is a coefficient that is not zero. Its low bits hold the value, and those above hold its
 * place in the zigzag. One multiply-add scales it, rounds it and adds the place. */
constexpr int ENTRY_PLACE_UNIT = 1 << 16, ENTRY_ZERO = ENTRY_PLACE_UNIT / 2;

INLINE int entry_value(unsigned entry)
{
    return (int)(entry % ENTRY_PLACE_UNIT) - ENTRY_ZERO;
}

INLINE int entry_place(unsigned entry)
{
    return (entry - MAGIC_BITS) / ENTRY_PLACE_UNIT;
}

INLINE int quantise_dc(const float (&block)[64], const jpeg_coding &coding)
{
    return __float_as_int(fmaf(block[0], coding.scales[0], MAGIC)) - MAGIC_BITS;
}

/* Lists the entries from row 1 of the column on, and returns the row after them. */
INLINE int quantise_ac(const float (&block)[64], const jpeg_coding &coding, column entries)
{
    constexpr unsigned char zigzag[64] = JPEG_ZIGZAG;
    unsigned *next = &entries[1];
#pragma unroll
    for (int place = 1; place < 64; place++) {
        float zero = MAGIC + place * ENTRY_PLACE_UNIT + ENTRY_ZERO;
        float entry = fmaf(block[zigzag[place]], coding.scales[place], zero);
        if (entry != zero) {
            *next = __float_as_uint(entry);
            next += THREADS;
        }
    }
    return (unsigned)(next - &entries[0]) / THREADS;
}
