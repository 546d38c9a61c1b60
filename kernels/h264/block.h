/* Blocks of 4x4 samples. A row is one word, with its first sample in the low byte. */
#pragma once

#include "kernels/h264/integer.h"

struct __attribute__((aligned(16))) block {
    unsigned rows[4];
};

/* A macroblock's luma blocks are numbered in Z order, so block / 4 is the 8x8 quadrant. */
INLINE int block_column(int block)
{
    return (block & 1) | (block >> 1 & 2);
}

INLINE int block_row(int block)
{
    return (block >> 1 & 1) | (block >> 2 & 2);
}

INLINE int block_at(int column, int row)
{
    return (column & 1) | (row & 1) << 1 | (column & 2) << 1 | (row & 2) << 2;
}

INLINE int word_sample(unsigned word, int i)
{
    return word >> 8 * i & 255;
}

INLINE unsigned word_of(int a, int b, int c, int d)
{
    return (unsigned)a | (unsigned)b << 8 | (unsigned)c << 16 | (unsigned)d << 24;
}

INLINE unsigned word_repeating(int sample)
{
    return sample * 0x01010101u;
}

/* Rounded up, sample by sample. */
INLINE unsigned word_mean(unsigned a, unsigned b)
{
    return (a | b) - ((a ^ b) >> 1 & 0x7f7f7f7f);
}

/* `at` is a multiple of 4. */
INLINE unsigned word_load_aligned(const unsigned char *at)
{
    return *(const unsigned *)at;
}

/* From any offset past an aligned `base`. The GPU reads up to four bytes beyond the word. */
INLINE unsigned word_load(const unsigned char *base, int offset)
{
#ifdef __CUDACC__
    const unsigned *aligned = (const unsigned *)(base + (offset & ~3));
    return __funnelshift_r(aligned[0], aligned[1], 8 * offset);
#else
    unsigned word;
    memcpy(&word, base + offset, sizeof word);
    return word;
#endif
}

/* Adds the samples to `sum`, each times a signed byte of `weights`. */
INLINE int word_weigh(unsigned word, unsigned weights, int sum)
{
#ifdef __CUDACC__
    asm("dp4a.u32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(word), "r"(weights));
#else
    UNROLLED
    for (int i = 0; i < 4; i++)
        sum += (signed char)word_sample(weights, i) * word_sample(word, i);
#endif
    return sum;
}

INLINE int word_dot(unsigned word, int a, int b, int c, int d, int sum)
{
    return word_weigh(word, word_of(a & 255, b & 255, c & 255, d & 255), sum);
}

INLINE int word_sum(unsigned word)
{
    return word_dot(word, 1, 1, 1, 1, 0);
}

/* Adds the sum of absolute differences between 8 samples and those at any offset past `base`. */
INLINE int add_sad_of_8(int sum, const unsigned char *aligned, const unsigned char *base,
                        int offset)
{
#ifdef __CUDACC__
    for (int i = 0; i < 8; i += 4)
        asm("vabsdiff4.u32.u32.u32.add %0, %1, %2, %0;"
            : "+r"(sum)
            : "r"(word_load_aligned(aligned + i)), "r"(word_load(base + i, offset)));
#else
#pragma GCC unroll 1 /* so that it becomes one instruction */
    for (int i = 0; i < 8; i++)
        sum += __builtin_abs(aligned[i] - base[offset + i]);
#endif
    return sum;
}

INLINE struct block block_load(const unsigned char *aligned, int pitch)
{
    struct block block;
    UNROLLED
    for (int y = 0; y < 4; y++)
        block.rows[y] = word_load_aligned(aligned + y * pitch);
    return block;
}

INLINE void block_store(unsigned char *aligned, int pitch, struct block block)
{
    UNROLLED
    for (int y = 0; y < 4; y++)
        *(unsigned *)(aligned + y * pitch) = block.rows[y];
}

INLINE struct block block_of_rows(unsigned row)
{
    struct block block = {{row, row, row, row}};
    return block;
}

/* Each row repeats one sample of `column`. */
INLINE struct block block_of_columns(unsigned column)
{
    struct block block;
    UNROLLED
    for (int y = 0; y < 4; y++)
        block.rows[y] = word_repeating(word_sample(column, y));
    return block;
}

/* One row of source minus prediction, through the Hadamard transform if `odd` is 1, and through
 * H.264's core transform if it is 2. */
INLINE void transform_row(unsigned source, unsigned prediction, int odd, int *to)
{
#ifdef __CUDACC__
    to[0] = word_dot(prediction, -1, -1, -1, -1, word_dot(source, 1, 1, 1, 1, 0));
    to[1] = word_dot(prediction, -odd, -1, 1, odd, word_dot(source, odd, 1, -1, -odd, 0));
    to[2] = word_dot(prediction, -1, 1, 1, -1, word_dot(source, 1, -1, -1, 1, 0));
    to[3] = word_dot(prediction, -1, odd, -odd, 1, word_dot(source, 1, -odd, odd, -1, 0));
#else
    int d[4];
    UNROLLED
    for (int x = 0; x < 4; x++)
        d[x] = word_sample(source, x) - word_sample(prediction, x);
    to[0] = (d[0] + d[3]) + (d[1] + d[2]);
    to[1] = odd * (d[0] - d[3]) + (d[1] - d[2]);
    to[2] = (d[0] + d[3]) - (d[1] + d[2]);
    to[3] = (d[0] - d[3]) - odd * (d[1] - d[2]);
#endif
}

/* The same, in place, for four values that are `stride` apart. */
INLINE void transform_line(int *at, int stride, int odd)
{
    int outer_sum = at[0] + at[3 * stride], outer_step = at[0] - at[3 * stride];
    int inner_sum = at[stride] + at[2 * stride], inner_step = at[stride] - at[2 * stride];
    at[0] = outer_sum + inner_sum;
    at[stride] = odd * outer_step + inner_step;
    at[2 * stride] = outer_sum - inner_sum;
    at[3 * stride] = outer_step - odd * inner_step;
}

enum { HADAMARD = 1, CORE_TRANSFORM = 2 };

/* Gives 16 coefficients, row by row. */
INLINE void block_transform(struct block source, struct block prediction, int odd, int *to)
{
    UNROLLED
    for (int y = 0; y < 4; y++)
        transform_row(source.rows[y], prediction.rows[y], odd, to + 4 * y);
    UNROLLED
    for (int x = 0; x < 4; x++)
        transform_line(to + x, 4, odd);
}

/* A row of the core transform's matrix, as signed bytes. */
INLINE unsigned core_weights(int frequency)
{
    return frequency & 2 ? (frequency & 1 ? 0xff02fe01 : 0x01ffff01)
                         : (frequency & 1 ? 0xfeff0102 : 0x01010101);
}

/* One coefficient of the core transform, for when each has a lane. */
INLINE int block_coefficient(struct block source, struct block prediction, int place)
{
    unsigned across = core_weights(place % 4), down = core_weights(place / 4);
    int sum = 0;
    UNROLLED
    for (int y = 0; y < 4; y++)
        sum += (signed char)word_sample(down, y) *
               (word_weigh(source.rows[y], across, 0) - word_weigh(prediction.rows[y], across, 0));
    return sum;
}

/* Half the sum of absolute transformed differences: a quick guess at what a residual costs. The
 * last butterflies are left out, since |a + b| + |a - b| is twice the greater of |a| and |b|. */
INLINE int block_satd(struct block source, struct block prediction)
{
    int rows[4][4], sum = 0;
    UNROLLED
    for (int y = 0; y < 4; y++)
        transform_row(source.rows[y], prediction.rows[y], HADAMARD, rows[y]);
    for (int x = 0; x < 4; x++)
        sum += int_max(int_abs(rows[0][x] + rows[3][x]), int_abs(rows[1][x] + rows[2][x])) +
               int_max(int_abs(rows[0][x] - rows[3][x]), int_abs(rows[1][x] - rows[2][x]));
    return sum;
}

INLINE void inverse_line(int *at, int stride)
{
    int even_sum = at[0] + at[2 * stride], even_step = at[0] - at[2 * stride];
    int odd_step = (at[stride] >> 1) - at[3 * stride], odd_sum = at[stride] + (at[3 * stride] >> 1);
    at[0] = even_sum + odd_sum;
    at[stride] = even_step + odd_step;
    at[2 * stride] = even_step - odd_step;
    at[3 * stride] = even_sum - odd_sum;
}

/* Adds the inverse transform of scaled coefficients, which it overwrites (8.5.12). */
INLINE struct block block_add_residual(struct block prediction, int *coefficients)
{
    coefficients[0] += 32;
    UNROLLED
    for (int y = 0; y < 4; y++)
        inverse_line(coefficients + 4 * y, 1);
    UNROLLED
    for (int x = 0; x < 4; x++)
        inverse_line(coefficients + x, 4);
    struct block sum = {{0}};
    UNROLLED_BLOCK
    for (int i = 0; i < 16; i++) {
        int sample = word_sample(prediction.rows[i / 4], i % 4) + (coefficients[i] >> 6);
        sum.rows[i / 4] |= (unsigned)clamp_sample(sample) << 8 * (i % 4);
    }
    return sum;
}

/* Output `i` of inverse_line(). */
INLINE int inverse_output(int a, int b, int c, int d, int i)
{
    bool is_outer = i == 0 || i == 3;
    int odd = is_outer ? b + (d >> 1) : (b >> 1) - d;
    return (is_outer ? a + c : a - c) + (i < 2 ? odd : -odd);
}

/* One sample of the inverse transform, for when each has a lane. */
INLINE int residual_sample(const int *scaled, int x, int y)
{
    int rows[4];
    UNROLLED
    for (int i = 0; i < 4; i++)
        rows[i] = inverse_output(scaled[4 * i], scaled[4 * i + 1], scaled[4 * i + 2],
                                 scaled[4 * i + 3], x);
    return (inverse_output(rows[0], rows[1], rows[2], rows[3], y) + 32) >> 6;
}
