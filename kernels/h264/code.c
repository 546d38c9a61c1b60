/* Codes and decodes every macroblock, in two launches.
 *
 * A P picture has few intra macroblocks, but they wait for each other while most of the GPU has
 * nothing to do. So the first launch codes only the inter macroblocks that they are predicted from,
 * and the second codes all the others beside them. */
#include "kernels/h264/inter.h"
#include "kernels/h264/intra.h"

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

/* Whether an intra macroblock lies to its right, below it, or diagonally between those. */
INLINE bool precedes_intra(const struct h264_frame *frame, struct place place)
{
    int count = 0;
    WARP_FOR (i, 1, 4) {
        int x = place.x + i % 2, y = place.y + i / 2;
        count += frame_has(frame, x, y) && is_intra(&frame->macroblocks[y * frame->columns + x]);
    }
    return warp_sum(count) > 0;
}

INLINE void h264_code_first(const struct h264_frame *frame, NO_STEP, int index)
{
    if (index >= macroblock_count(frame))
        return;
    struct place place = place_of(frame, index);
    struct macroblock *macroblock = &frame->macroblocks[index];
    int qp = frame->tally->report.qp;
    bool is_inter = !is_intra(macroblock), is_needed = precedes_intra(frame, place);
    bool stays = is_still(frame, place, qp);
    WARP_FOR (i, 0, 16)
        macroblock->block_modes[i] = INTRA_4X4_DC;
    if (WARP_LANE == 0) {
        macroblock->is_still = stays;
        macroblock->coded_qp = stays ? frame->last_macroblocks[index].coded_qp : qp;
        frame->scratch[index].is_pending[0] = frame->scratch[index].is_pending[1] = !is_inter;
        frame->scratch[index].is_left_over = is_inter && !is_needed && !stays;
    }
    WARP_SHARED(struct residual, r);
    if (stays)
        copy_macroblock(frame, place);
    else if (is_inter && is_needed)
        code_inter(frame, place, r);
}

H264_KERNEL(h264_code_first, 4)

/* The intra items come first, so that they start first. */
INLINE void h264_code_rest(const struct h264_frame *frame, NO_STEP, int item)
{
    WARP_SHARED(struct intra, s);
    int index = item - intra_item_count(frame);
    if (index < 0) {
        WAVEFRONT_FOR (number, frame, item)
            code_intra_run(frame, wavefront_item(frame, number), s);
    } else if (index < macroblock_count(frame) && frame->scratch[index].is_left_over) {
        code_inter(frame, place_of(frame, index), &s->residual);
    }
}

H264_KERNEL(h264_code_rest, 4)
