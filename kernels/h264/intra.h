/* Codes and decodes the intra macroblocks. Each is predicted from the decoded samples to its left
 * and above, so it waits for those neighbours that are intra too. In a key frame that makes a chain
 * across the picture, so whatever can is done before the wait or after announcing its end. */
#pragma once

#include "kernels/h264/intra_16x16.h"
#include "kernels/h264/intra_4x4.h"
#include "kernels/h264/wavefront.h"

struct intra {
    struct residual residual;
    struct intra_4x4 blocks;
    struct intra_whole whole;
};

INLINE void code_chroma_part(const struct h264_frame *frame, struct place place, struct intra *s,
                             const struct quantiser *q, int lambda)
{
    await_neighbours(frame, place, 1);
    int mode = code_chroma(frame, place, &s->whole, s->blocks.sources, &s->residual, q, lambda);
    announce_done(frame, place, 1);
    WARP_FOR (block, CHROMA_BLOCK, BLOCKS)
        if (block != LUMA_DC_BLOCK)
            store_levels(frame, place, &s->residual, block);
    if (WARP_LANE == 0)
        frame->macroblocks[place.index].chroma_mode = mode;
}

INLINE void code_4x4_part(const struct h264_frame *frame, struct place place, struct intra *s,
                          const struct quantiser *q, int lambda)
{
    struct residual *r = &s->residual;
    copy_mode_taps(&s->blocks);
    await_neighbours(frame, place, 0);
    load_4x4_border(frame, place, &s->blocks);
    code_4x4(&s->blocks, r, q, place, satd_of_bits(lambda, INTRA_MODE_BITS));
    WARP_FOR (block, 0, 16) {
        frame->macroblocks[place.index].block_modes[block] =
            s->blocks.modes[1 + block_row(block)][1 + block_column(block)];
        block_store(
            frame->decoded + block_offset(frame, place, block), plane_pitch(frame, PLANE_LUMA),
            block_load(s->blocks.canvas + canvas_offset(block_column(block), block_row(block)),
                       CANVAS_PITCH));
    }
    announce_done(frame, place, 0);
    WARP_FOR (block, 0, 16) {
        unsigned mask = 0;
        for (int i = 0; i < 16; i++)
            mask |= (unsigned)(r->levels[block][i] != 0) << i;
        r->masks[block] = mask;
    }
    if (WARP_LANE == 0)
        r->masks[LUMA_DC_BLOCK] = 0;
}

INLINE void code_luma_part(const struct h264_frame *frame, struct place place, struct intra *s,
                           const struct quantiser *q, int lambda)
{
    struct macroblock *macroblock = &frame->macroblocks[place.index];
    int mode = 0;
    if (macroblock->intra_type == MACROBLOCK_INTRA_4X4) {
        code_4x4_part(frame, place, s, q, lambda);
    } else {
        await_neighbours(frame, place, 0);
        mode = code_16x16(frame, place, &s->whole, s->blocks.sources, &s->residual, q, lambda);
        announce_done(frame, place, 0);
    }
    WARP_FOR (block, 0, 16)
        store_levels(frame, place, &s->residual, block);
    if (WARP_LANE == 0) {
        macroblock->luma_mode = mode;
        store_levels(frame, place, &s->residual, LUMA_DC_BLOCK);
    }
}

INLINE void code_part(const struct h264_frame *frame, struct place place, struct intra *s, int part)
{
    warp_sync();
    WARP_FOR (block, 0, part == 0 ? 16 : 8)
        s->blocks.sources[block] = source_block(frame, place, part * CHROMA_BLOCK + block);
    int qp = frame->tally->report.qp;
    struct quantiser q = quantiser_of(qp, part == 1, true);
    if (part == 0)
        code_luma_part(frame, place, s, &q, satd_lambda(qp));
    else
        code_chroma_part(frame, place, s, &q, satd_lambda(qp));
}

INLINE void code_intra_run(const struct h264_frame *frame, struct wavefront_item item,
                           struct intra *s)
{
    for (unsigned pending = pending_in_run(frame, item); pending; pending >>= 1, item.x++)
        if (pending & 1)
            code_part(frame, place_at(frame, item.x, item.y), s, item.part);
}
