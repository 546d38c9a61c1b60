/* Codes the planes of an intra macroblock that are predicted whole: 16x16 luma, and chroma. */
#pragma once

#include "kernels/h264/intra_whole.h"
#include "kernels/h264/residual.h"

struct intra_whole {
    struct border borders[2];
    int satds[WHOLE_MODES][16];
    int dc_levels[16]; /* by block */
};

/* `side` is 16 for luma, and 8 for both planes of chroma. Returns a key. */
INLINE unsigned choose_whole_mode(struct intra_whole *s, const struct block *sources,
                                  struct place place, int side, int lambda)
{
    int count = side, per_plane = side * side / 16;
    WARP_FOR (i, 0, WHOLE_MODES * count) {
        int mode = i / count, block = i % count;
        s->satds[mode][block] =
            block_satd(sources[block], predict_whole_mode(&s->borders[block / per_plane], place,
                                                          side, mode, block % per_plane));
    }
    warp_sync();
    unsigned best = NO_KEY;
    WARP_FOR (mode, 0, WHOLE_MODES) {
        int number = side == 16 ? mode + 1 : chroma_mode_number(mode);
        int cost = satd_of_bits(lambda, 4 * unsigned_bits(number));
        UNROLLED_BLOCK
        for (int block = 0; block < count; block++)
            cost += s->satds[mode][block];
        best = allows_whole_mode(place, mode) ? lesser_key(best, cost, mode) : best;
    }
    return warp_least(best);
}

/* Predicts the blocks and quantises their AC levels, which stay if they gain more than `least`. */
INLINE void quantise_whole(struct intra_whole *s, const struct block *sources, struct residual *r,
                           const struct quantiser *q, struct place place, int side, int mode,
                           int least)
{
    int first = side == 16 ? 0 : CHROMA_BLOCK, per_plane = side * side / 16, gain = 0;
    WARP_FOR (i, 0, side) {
        r->predictions[first + i] =
            predict_whole_mode(&s->borders[i / per_plane], place, side, mode, i % per_plane);
        quantise_block(r, q, first + i, sources[i], 15);
        weigh_levels(r, q, first + i);
        gain += r->gains[first + i];
    }
    if ((int)warp_sum(gain) <= least)
        WARP_FOR (i, 0, side)
            r->masks[first + i] = 0;
    warp_sync();
}

/* Returns the mode, as the syntax numbers it. */
INLINE int code_chroma(const struct h264_frame *frame, struct place place, struct intra_whole *s,
                       const struct block *sources, struct residual *r, const struct quantiser *q,
                       int lambda)
{
    load_borders(frame, frame->decoded, place, 8, s->borders);
    int mode = key_index(choose_whole_mode(s, sources, place, 8, lambda));
    quantise_whole(s, sources, r, q, place, 8, mode, q->lambda * CHROMA_AC_BITS);
    WARP_FOR (block, CHROMA_DC_BLOCK, BLOCKS) {
        quantise_chroma_dcs(r, q, block);
        decode_chroma_dcs(r, q, block);
    }
    warp_sync();
    WARP_FOR (block, CHROMA_BLOCK, SAMPLE_BLOCKS)
        decode_block(frame, place, r, q, block, 15);
    return chroma_mode_number(mode);
}

/* Row `place` / 4 and column `place` % 4 of the Hadamard transform of the 16 blocks' values. */
INLINE int transform_luma_dcs(const int *by_block, int place)
{
    const int negative_signs = 0xa6c0; /* four bits for each frequency */
    int across = negative_signs >> 4 * (place % 4), down = negative_signs >> 4 * (place / 4),
        sum = 0;
    UNROLLED
    for (int y = 0; y < 4; y++) {
        int row = 0;
        UNROLLED
        for (int x = 0; x < 4; x++)
            row += (1 - 2 * (across >> x & 1)) * by_block[block_at(x, y)];
        sum += (1 - 2 * (down >> y & 1)) * row;
    }
    return sum;
}

/* Returns the mode. */
INLINE int code_16x16(const struct h264_frame *frame, struct place place, struct intra_whole *s,
                      const struct block *sources, struct residual *r, const struct quantiser *q,
                      int lambda)
{
    load_borders(frame, frame->decoded, place, 16, s->borders);
    int mode = key_index(choose_whole_mode(s, sources, place, 16, lambda));
    quantise_whole(s, sources, r, q, place, 16, mode, q->lambda * INTRA_AC_BITS);
    unsigned mask = 0;
    WARP_FOR (i, 0, 16) {
        int at = zigzag(i), coefficient = transform_luma_dcs(r->dcs, at);
        quantise_level(r, q, LUMA_DC_BLOCK, i, coefficient, magnitude_of(q, coefficient, 0) / 4,
                       &mask);
        s->dc_levels[block_at(at % 4, at / 4)] = r->levels[LUMA_DC_BLOCK][i];
    }
    mask = warp_sum(mask);
    if (WARP_LANE == 0)
        r->masks[LUMA_DC_BLOCK] = mask;
    warp_sync();
    WARP_FOR (block, 0, 16) {
        int dc = transform_luma_dcs(s->dc_levels, 4 * block_row(block) + block_column(block));
        r->dcs[block] = (dc * q->inverse[0] + 2) >> 2; /* 8.5.10 */
        decode_block(frame, place, r, q, block, 15);
    }
    return mode;
}
