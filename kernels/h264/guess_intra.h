/* Guesses at intra prediction that need no decoded neighbours, since they take the source's own
 * samples instead. */
#pragma once

#include "kernels/h264/intra_whole.h"

struct intra_guess {
    struct block prediction;
    int satd;
};

/* How a block's sum of Hadamard coefficients changes under a prediction that repeats one line. That
 * has coefficients only in its first row or column, so one transform serves several modes. */
INLINE int change_by_line(const int *coefficients, int stride, unsigned line)
{
    int predicted[4], sum = 0;
    transform_row(line, 0, HADAMARD, predicted);
    UNROLLED
    for (int i = 0; i < 4; i++)
        sum += int_abs(coefficients[i * stride] - 4 * predicted[i]) -
               int_abs(coefficients[i * stride]);
    return sum;
}

/* The best of a 4x4 block's vertical, horizontal and DC modes. */
INLINE struct intra_guess guess_intra(const struct h264_frame *frame, struct place place, int block)
{
    const unsigned char *at = frame->source + block_offset(frame, place, block);
    int pitch = plane_pitch(frame, block_plane(block));
    int within = block < CHROMA_BLOCK ? block : block % 4;
    unsigned above = word_repeating(128), left = above;
    if (place.y > 0 || block_row(within) > 0)
        above = word_load_aligned(at - pitch);
    if (place.x > 0 || block_column(within) > 0)
        left = word_of(at[-1], at[pitch - 1], at[2 * pitch - 1], at[3 * pitch - 1]);
    int coefficients[16], sum = 0, mean = (word_sum(above) + word_sum(left) + 4) / 8;
    block_transform(block_load(at, pitch), block_of_rows(0), HADAMARD, coefficients);
    UNROLLED_BLOCK
    for (int i = 0; i < 16; i++)
        sum += int_abs(coefficients[i]);
    int flat = (sum + int_abs(coefficients[0] - 16 * mean) - coefficients[0]) >> 1;
    int vertical = (sum + change_by_line(coefficients, 1, above)) >> 1;
    int horizontal = (sum + change_by_line(coefficients, 4, left)) >> 1;
    int satd = int_min(flat, int_min(vertical, horizontal));
    struct intra_guess best = {satd == flat       ? block_of_rows(word_repeating(mean))
                               : satd == vertical ? block_of_rows(above)
                                                  : block_of_columns(left),
                               satd};
    return best;
}

struct intra_guessing {
    struct block sources[16];
    struct intra_whole whole;
};

INLINE void begin_guessing(const struct h264_frame *frame, struct place place,
                           struct intra_guessing *s)
{
    WARP_FOR (block, 0, 16)
        s->sources[block] = source_block(frame, place, block);
    load_borders(frame, frame->source, place, 16, s->whole.borders);
}

INLINE int guess_4x4_satd(const struct h264_frame *frame, struct place place)
{
    int satd = 0;
    WARP_FOR (block, 0, 16)
        satd += guess_intra(frame, place, block).satd;
    return warp_sum(satd);
}

/* Given that, notes the type and 16x16 mode that suit the macroblock. Returns their cost as SATD.
 */
INLINE int guess_intra_type(const struct h264_frame *frame, struct place place,
                            struct intra_guessing *s, int satd_4x4, int lambda)
{
    begin_guessing(frame, place, s);
    unsigned whole = choose_whole_mode(&s->whole, s->sources, place, 16, lambda);
    int blocks = satd_4x4 + satd_of_bits(lambda, INTRA_4X4_BITS);
    if (WARP_LANE == 0) {
        struct macroblock *macroblock = &frame->macroblocks[place.index];
        macroblock->intra_type =
            blocks < key_cost(whole) ? MACROBLOCK_INTRA_4X4 : MACROBLOCK_INTRA_16X16;
        macroblock->luma_mode = key_index(whole);
    }
    return int_min(blocks, key_cost(whole));
}

INLINE int guess_4x4_cost(const struct h264_frame *frame, struct place place,
                          const struct quantiser *q)
{
    int cost = 0, coefficients[16];
    WARP_FOR (block, 0, 16) {
        block_transform(source_block(frame, place, block),
                        guess_intra(frame, place, block).prediction, CORE_TRANSFORM, coefficients);
        cost += guess_block_cost(q, coefficients).coded;
    }
    return warp_sum(cost) / 64 * INTRA_4X4_COST_SHARE + q->lambda * INTRA_4X4_HEADER_BITS;
}

INLINE int guess_16x16_cost(const struct h264_frame *frame, struct place place,
                            struct intra_guessing *s, const struct quantiser *q)
{
    int coded = 0, dropped = 0, dc_cost = 0, coefficients[16];
    int mode = frame->macroblocks[place.index].luma_mode;
    begin_guessing(frame, place, s);
    WARP_FOR (block, 0, 16) {
        block_transform(s->sources[block],
                        predict_whole_mode(s->whole.borders, place, 16, mode, block),
                        CORE_TRANSFORM, coefficients);
        s->whole.dcs[block] = coefficients[0];
        coefficients[0] = 0;
        struct block_cost cost = guess_block_cost(q, coefficients);
        coded += cost.coded + 4 * q->lambda;
        dropped += cost.dropped;
    }
    warp_sync();
    WARP_FOR (i, 0, 16) {
        int magnitude = magnitude_of(q, transform_luma_dcs(s->whole.dcs, zigzag(i)), 0) / 4;
        dc_cost += guess_coefficient_cost(q, int_min(magnitude, MOST_WEIGHED), i);
    }
    return (int_min(warp_sum(coded), warp_sum(dropped)) + warp_sum(dc_cost)) / 64 *
               INTRA_16X16_COST_SHARE +
           q->lambda * INTRA_16X16_HEADER_BITS;
}

/* By rate and distortion, for what guess_intra_type() has noted. */
INLINE int guess_intra_cost(const struct h264_frame *frame, struct place place,
                            struct intra_guessing *s, const struct quantiser *q)
{
    return frame->macroblocks[place.index].intra_type == MACROBLOCK_INTRA_4X4
               ? guess_4x4_cost(frame, place, q)
               : guess_16x16_cost(frame, place, s, q);
}
