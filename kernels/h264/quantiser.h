/* Quantisation, and the costs that decisions weigh.
 *
 * The transform is orthogonal, so distortion can be summed over coefficients with no inverse
 * transform. Magnitudes are in 64ths of a quantiser step, and costs in their square. */
#pragma once

#include "kernels/h264/frame.h"
#include "kernels/h264/tuning.h"

enum { STEP = 64, MOST_WEIGHED = 32 * STEP }; /* the clamp keeps sums of squares within an int */

/* By QP % 6, for coefficients whose row and column are both even, mixed, or both odd. */
TABLE unsigned short forward_scales[6][3] = {{13107, 8066, 5243}, {11916, 7490, 4660},
                                             {10082, 6554, 4194}, {9362, 5825, 3647},
                                             {8192, 5243, 3355},  {7282, 4559, 2893}};
TABLE unsigned char inverse_scales[6][3] = {{10, 13, 16}, {11, 14, 18}, {13, 16, 20},
                                            {14, 18, 23}, {16, 20, 25}, {18, 23, 29}};

/* Table 8-15, from QP 30. */
TABLE unsigned char chroma_qps[] = {29, 30, 31, 32, 32, 33, 34, 34, 35, 35, 36,
                                    36, 37, 37, 37, 38, 38, 38, 39, 39, 39, 39};

INLINE int plane_qp(int qp, bool is_chroma)
{
    return is_chroma && qp >= 30 ? chroma_qps[qp - 30] : qp;
}

/* The quantiser's step, in 16ths of a sample value. */
INLINE int step_size(int qp)
{
    return inverse_scales[qp % 6][0] << qp / 6;
}

/* What a quarter of a bit is worth in SATD, in 256ths. */
INLINE int satd_lambda(int qp)
{
    return step_size(qp) * SEARCH_LAMBDA / 16;
}

INLINE int satd_of_bits(int lambda, int quarter_bits)
{
    return lambda * quarter_bits >> 8;
}

INLINE int bits_of_satd(int lambda, int satd)
{
    return (satd << 8) / lambda;
}

struct quantiser {
    int forward[3], shift;
    int inverse[3];
    int rounding;
    int lambda; /* the cost of a quarter of a bit */
};

INLINE struct quantiser quantiser_of(int qp, bool is_chroma, bool for_intra)
{
    qp = plane_qp(qp, is_chroma);
    struct quantiser q;
    UNROLLED
    for (int i = 0; i < 3; i++) {
        q.forward[i] = forward_scales[qp % 6][i];
        q.inverse[i] = inverse_scales[qp % 6][i] << qp / 6;
    }
    q.shift = 9 + qp / 6;
    q.rounding = for_intra ? INTRA_ROUNDING : INTER_ROUNDING;
    q.lambda = (for_intra ? INTRA_LAMBDA : is_chroma ? INTER_CHROMA_LAMBDA : INTER_LAMBDA) / 4;
    return q;
}

INLINE struct quantiser inter_quantiser(struct finding finding, int qp, bool is_chroma)
{
    struct quantiser q = quantiser_of(qp, is_chroma, false);
    q.lambda = q.lambda * finding.lambda_share / 64;
    return q;
}

/* The place in the 4x4 block, row by row, of the `i`th level. */
INLINE int zigzag(int i)
{
    return 0xfeb7adc963258410ull >> 4 * i & 15;
}

INLINE int scale_class(int place)
{
    return (place & 1) + (place >> 2 & 1);
}

INLINE int magnitude_of(const struct quantiser *q, int coefficient, int place)
{
    return int_abs(coefficient) * q->forward[scale_class(place)] >> q->shift;
}

INLINE int level_of(const struct quantiser *q, int magnitude)
{
    return (unsigned)(magnitude + q->rounding) / STEP;
}

INLINE int distortion(int magnitude, int level)
{
    int error = int_min(int_abs(magnitude - STEP * level), MOST_WEIGHED);
    return error * error;
}

/* A guess at the cost of the `i`th level, if it is not 0. */
INLINE int guess_level_cost(const struct quantiser *q, int magnitude, int level, int i)
{
    int error = magnitude - STEP * level;
    return error * error + q->lambda * (LEVEL_BITS + LEVEL_PLACE_BITS * i + 8 * highest_bit(level));
}

/* A rougher one, for weighing many vectors: a coefficient is dropped, or kept with an average error
 * at a cost in bits that grows evenly. `magnitude` is at most MOST_WEIGHED. */
INLINE int guess_coefficient_cost(const struct quantiser *q, int magnitude, int i)
{
    int bits = q->lambda * (LEVEL_BITS + LEVEL_PLACE_BITS * i);
    int growth = magnitude * (q->lambda * LEVEL_STEP_BITS / STEP);
    return int_min(magnitude * magnitude, KEPT_DISTORTION + bits + growth);
}

/* What a block costs if each coefficient is kept or dropped as suits it, and if all are dropped. */
struct block_cost {
    int coded, dropped;
};

INLINE struct block_cost guess_block_cost(const struct quantiser *q, const int *coefficients)
{
    struct block_cost cost = {0, 0};
    UNROLLED_BLOCK
    for (int i = 0; i < 16; i++) {
        int magnitude = int_min(magnitude_of(q, coefficients[zigzag(i)], zigzag(i)), MOST_WEIGHED);
        cost.coded += guess_coefficient_cost(q, magnitude, i);
        cost.dropped += magnitude * magnitude;
    }
    return cost;
}

/* Scales a block's levels for the inverse transform. */
INLINE void scale_levels(const struct quantiser *q, const short *levels, int *coefficients)
{
    UNROLLED_BLOCK
    for (int i = 0; i < 16; i++)
        coefficients[zigzag(i)] = levels[i] * q->inverse[scale_class(zigzag(i))];
}
