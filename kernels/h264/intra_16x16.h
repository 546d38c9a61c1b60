/* Codes the planes of an intra macroblock that are predicted whole: 16x16 luma, and chroma. */
#pragma once

#include "kernels/h264/intra_whole.h"
#include "kernels/h264/residual.h"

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
        s->dcs[block_at(at % 4, at / 4)] = r->levels[LUMA_DC_BLOCK][i];
    }
    mask = warp_sum(mask);
    if (WARP_LANE == 0)
        r->masks[LUMA_DC_BLOCK] = mask;
    warp_sync();
    WARP_FOR (block, 0, 16) {
        int dc = transform_luma_dcs(s->dcs, 4 * block_row(block) + block_column(block));
        r->dcs[block] = (dc * q->inverse[0] + 2) >> 2; /* 8.5.10 */
        decode_block(frame, place, r, q, block, 15);
    }
    return mode;
}
