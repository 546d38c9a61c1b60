/* Codes and decodes an inter macroblock. */
#pragma once

#include "kernels/h264/reference.h"
#include "kernels/h264/residual.h"

INLINE int block_size(int block)
{
    return block < CHROMA_BLOCK ? 16 : block < SAMPLE_BLOCKS ? 15 : 4;
}

INLINE int sum_gains(const struct residual *r, int first, int count)
{
    int sum = 0;
    UNROLLED
    for (int i = 0; i < count; i++)
        sum += r->gains[first + i];
    return sum;
}

/* A bit for each block that is worth its share of the coded block pattern and of the header. */
INLINE unsigned worthy_blocks(const struct residual *r, int lambda, bool may_skip)
{
    unsigned worthy = 0;
    int total = 0;
    UNROLLED
    for (int quadrant = 0; quadrant < 4; quadrant++) {
        int gain = sum_gains(r, 4 * quadrant, 4) - lambda * QUADRANT_BITS;
        worthy |= gain > 0 ? 15u << 4 * quadrant : 0;
        total += int_max(gain, 0);
    }
    int ac = sum_gains(r, CHROMA_BLOCK, 8) - lambda * CHROMA_AC_BITS;
    int chroma = int_max(ac, 0) + sum_gains(r, CHROMA_DC_BLOCK, 2) - lambda * CHROMA_DC_BITS;
    if (chroma > 0)
        worthy |= 3u << CHROMA_DC_BLOCK | (ac > 0 ? 255u << CHROMA_BLOCK : 0);
    total += int_max(chroma, 0);
    /* A skipped macroblock also saves its type and two zeros for its vector. */
    return total > lambda * (RESIDUAL_BITS + (may_skip ? CODED_BITS + 12 : 0)) ? worthy : 0;
}

/* Leaves the predictions, and the levels that are worth their bits. */
INLINE void code_residual(const struct h264_frame *frame, struct place place, struct residual *r,
                          int qp, bool may_skip)
{
    const struct macroblock *macroblock = &frame->macroblocks[place.index];
    WARP_FOR (block, 0, SAMPLE_BLOCKS) {
        struct block source = source_block(frame, place, block);
        struct quantiser q = quantiser_of(qp, block >= CHROMA_BLOCK, false);
        r->predictions[block] = predict_block(frame, place, block, &macroblock->motion);
        quantise_block(r, &q, block, source, block_size(block));
    }
    if (WARP_LANE == 0)
        r->masks[LUMA_DC_BLOCK] = 0;
    warp_sync();
    struct quantiser chroma = inter_quantiser(macroblock->finding, qp, true);
    int lambda = inter_quantiser(macroblock->finding, qp, false).lambda;
    WARP_FOR (block, 0, BLOCKS) {
        if (block >= CHROMA_DC_BLOCK)
            quantise_chroma_dcs(r, &chroma, block);
        r->gains[block] = 0;
        if (r->masks[block])
            optimise_levels(r, block < CHROMA_BLOCK ? lambda : chroma.lambda, block,
                            block_size(block));
    }
    warp_sync();
    unsigned worthy = worthy_blocks(r, lambda, may_skip);
    WARP_FOR (block, 0, BLOCKS) {
        r->masks[block] = worthy >> block & 1 ? r->masks[block] : 0;
        if (block >= CHROMA_DC_BLOCK)
            decode_chroma_dcs(r, &chroma, block);
    }
}

INLINE void code_inter(const struct h264_frame *frame, struct place place, struct residual *r)
{
    const struct macroblock *macroblock = &frame->macroblocks[place.index];
    struct neighbours n = neighbours_of(frame, place.x, place.y);
    int qp = frame->tally->report.qp;
    code_residual(frame, place, r, qp, is_skip_motion(macroblock->motion, &n));
    warp_sync();
    WARP_FOR (block, 0, BLOCKS) {
        struct quantiser q = quantiser_of(qp, block >= CHROMA_BLOCK, false);
        if (block < SAMPLE_BLOCKS)
            decode_block(frame, place, r, &q, block, block_size(block));
        store_levels(frame, place, r, block);
    }
}

INLINE void copy_macroblock(const struct h264_frame *frame, struct place place)
{
    WARP_FOR (block, 0, BLOCKS)
        frame->macroblocks[place.index].masks[block] = 0;
    WARP_FOR (block, 0, SAMPLE_BLOCKS)
        block_store(frame->decoded + block_offset(frame, place, block),
                    plane_pitch(frame, block_plane(block)),
                    block < CHROMA_BLOCK ? predict_luma(frame, place, block, 0)
                                         : predict_chroma(frame, place, block, 0));
}
