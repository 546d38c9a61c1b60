/* Codes and decodes the residual of each inter macroblock, and readies the intra ones for intra.c.
 */
#include "kernels/h264/reference.h"
#include "kernels/h264/residual.h"

/* Each picture takes other runs of four, evenly spread. */
INLINE bool is_due_for_refining(const struct h264_frame *frame, struct place place, int qp)
{
    unsigned lot = (place.index / 4 + 7 * frame->number) * 0x9e3779b9u >> 24;
    return qp <= frame->last_macroblocks[place.index].coded_qp - H264_REFINEMENT &&
           lot < frame->tally->refined_share;
}

/* Whether it is copied from the last picture. Beside a macroblock that changes it is not, since
 * deblocking goes on blurring their border. */
INLINE bool is_still(const struct h264_frame *frame, struct place place, int qp)
{
    if (!frame->macroblocks[place.index].is_unchanged || is_due_for_refining(frame, place, qp))
        return false;
    int changed = 0;
    WARP_FOR (i, 0, 4) {
        int move = i & 1 ? 1 : -1, x = place.x + (i & 2 ? 0 : move),
            y = place.y + (i & 2 ? move : 0);
        changed +=
            frame_has(frame, x, y) && !frame->macroblocks[y * frame->columns + x].is_unchanged;
    }
    return warp_sum(changed) == 0;
}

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

INLINE void code_residual(const struct h264_frame *frame, struct place place, struct residual *r,
                          int qp)
{
    WARP_FOR (block, 0, SAMPLE_BLOCKS) {
        struct quantiser q = quantiser_of(qp, block >= CHROMA_BLOCK, false);
        quantise_block(r, &q, block, source_block(frame, place, block), block_size(block));
    }
    warp_sync();
    const struct macroblock *macroblock = &frame->macroblocks[place.index];
    struct quantiser chroma = inter_quantiser(macroblock, qp, true);
    int lambda = inter_quantiser(macroblock, qp, false).lambda;
    WARP_FOR (block, 0, BLOCKS) {
        if (block >= CHROMA_DC_BLOCK)
            quantise_chroma_dcs(r, &chroma, block);
        r->gains[block] = 0;
        if (block != LUMA_DC_BLOCK && r->masks[block])
            optimise_levels(r, block < CHROMA_BLOCK ? lambda : chroma.lambda, block,
                            block_size(block));
    }
    warp_sync();
    struct neighbours n = neighbours_of(frame, place.x, place.y);
    unsigned worthy = worthy_blocks(r, lambda, is_skip_motion(macroblock->motion, &n));
    WARP_FOR (block, 0, BLOCKS) {
        r->masks[block] = worthy >> block & 1 ? r->masks[block] : 0;
        if (block >= CHROMA_DC_BLOCK)
            decode_chroma_dcs(r, &chroma, block);
    }
}

INLINE void h264_inter(const struct h264_frame *frame, NO_STEP, int index)
{
    if (index >= macroblock_count(frame))
        return;
    struct place place = place_of(frame, index);
    struct macroblock *macroblock = &frame->macroblocks[index];
    int qp = frame->tally->report.qp;
    bool stays = is_still(frame, place, qp);
    WARP_FOR (i, 0, 16)
        macroblock->block_modes[i] = INTRA_4X4_DC;
    if (WARP_LANE == 0) {
        macroblock->is_still = stays;
        macroblock->coded_qp = stays ? frame->last_macroblocks[index].coded_qp : qp;
        frame->scratch[index].is_pending[0] = frame->scratch[index].is_pending[1] =
            is_intra(macroblock);
    }
    if (is_intra(macroblock))
        return;
    WARP_SHARED(struct residual, r);
    WARP_FOR (block, 0, BLOCKS) {
        r->masks[block] = 0;
        if (block < SAMPLE_BLOCKS) {
            r->predictions[block] = predict_block(frame, place, block, &macroblock->motion);
            r->dcs[block] = 0;
        }
    }
    if (!stays)
        code_residual(frame, place, r, qp);
    warp_sync();
    WARP_FOR (block, 0, BLOCKS) {
        struct quantiser q = quantiser_of(qp, block >= CHROMA_BLOCK, false);
        if (block < SAMPLE_BLOCKS)
            decode_block(frame, place, r, &q, block, block_size(block));
        store_levels(frame, place, r, block);
    }
}

H264_KERNEL(h264_inter, 4)
