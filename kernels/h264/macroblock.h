/* The syntax of one macroblock (7.3.5), in parts that can be written in any order. Once all vectors
 * and levels are known, nothing in it depends on the bits before it. */
#pragma once

#include "kernels/h264/cavlc.h"
#include "kernels/h264/vector.h"

enum { PATTERN_LUMA = 15, PATTERN_CHROMA_DC = 16, PATTERN_CHROMA_AC = 32 };

/* For the whole warp to call. */
INLINE int coded_block_pattern(const struct macroblock *macroblock)
{
    unsigned coded = 0;
    WARP_FOR (block, 0, BLOCKS)
        coded |= (unsigned)(macroblock->masks[block] != 0) << block;
    coded = warp_sum(coded);
    int luma = 0;
    UNROLLED
    for (int quadrant = 0; quadrant < 4; quadrant++)
        luma |= (coded >> 4 * quadrant & 15 ? 1 : 0) << quadrant;
    if (luma && is_intra_16x16(macroblock))
        luma = PATTERN_LUMA;
    return luma | (coded >> CHROMA_BLOCK & 255 ? PATTERN_CHROMA_AC
                   : coded >> CHROMA_DC_BLOCK  ? PATTERN_CHROMA_DC
                                               : 0);
}

/* A block of this macroblock or of the one before it. `macroblock` is NULL outside the picture. */
struct block_place {
    const struct macroblock *macroblock;
    int block;
};

INLINE struct block_place block_beside(const struct h264_frame *frame, struct place place,
                                       int block, bool is_above)
{
    int first = block < CHROMA_BLOCK ? 0 : block & ~3, last = block < CHROMA_BLOCK ? 3 : 1;
    int column = block_column(block - first) - !is_above, row = block_row(block - first) - is_above;
    int x = place.x - (column < 0), y = place.y - (row < 0);
    struct block_place beside = {x < 0 || y < 0 ? 0 : &frame->macroblocks[y * frame->columns + x],
                                 first + block_at(column & last, row & last)};
    return beside;
}

/* nC (9.2.1) */
INLINE int block_context(const struct h264_frame *frame, struct place place, int block)
{
    struct block_place left = block_beside(frame, place, block, false);
    struct block_place above = block_beside(frame, place, block, true);
    int sum = (left.macroblock ? count_bits(left.macroblock->masks[left.block]) : 0) +
              (above.macroblock ? count_bits(above.macroblock->masks[above.block]) : 0);
    return left.macroblock && above.macroblock ? (sum + 1) / 2 : sum;
}

INLINE int mode_of(struct block_place beside)
{
    return beside.macroblock ? beside.macroblock->block_modes[beside.block] : -1;
}

INLINE void put_4x4_modes(struct bit_writer *writer, const struct h264_frame *frame,
                          struct place place)
{
    for (int block = 0; block < 16; block++) {
        int mode = frame->macroblocks[place.index].block_modes[block];
        int predicted = predict_4x4_mode(mode_of(block_beside(frame, place, block, false)),
                                         mode_of(block_beside(frame, place, block, true)));
        if (mode == predicted)
            put_bits(writer, 1, 1);
        else
            put_bits(writer, mode - (mode > predicted), 4);
    }
}

INLINE void put_header(struct bit_writer *writer, const struct h264_frame *frame,
                       struct place place, int pattern)
{
    const struct macroblock *macroblock = &frame->macroblocks[place.index];
    int first_intra_type = frame->is_key ? 0 : P_TYPE_COUNT;
    bool is_16x16 = is_intra_16x16(macroblock);
    if (is_16x16) {
        put_unsigned(writer, first_intra_type + 1 + macroblock->luma_mode + 4 * (pattern / 16) +
                                 (pattern & PATTERN_LUMA ? 12 : 0));
    } else if (is_intra(macroblock)) {
        put_unsigned(writer, first_intra_type);
        put_4x4_modes(writer, frame, place);
    } else {
        struct neighbours n = neighbours_of(frame, place.x, place.y);
        put_motion(writer, macroblock->motion, &n);
    }
    if (is_intra(macroblock))
        put_unsigned(writer, macroblock->chroma_mode);
    if (!is_16x16)
        put_unsigned(writer, block_pattern_numbers[is_intra(macroblock)][pattern]);
    if (is_16x16 || pattern)
        put_signed(writer, 0); /* mb_qp_delta */
}

/* The parts: the header, luma DC, 16 of luma, 2 of chroma DC, and 8 of chroma AC. */
INLINE int block_of_part(int part)
{
    return part == 1 ? LUMA_DC_BLOCK : part < 18 ? part - 2 : part < 20 ? part + 7 : part - 4;
}

INLINE void put_part(struct bit_writer *writer, const struct h264_frame *frame, struct place place,
                     int pattern, int part)
{
    if (part == 0) {
        put_header(writer, frame, place, pattern);
        return;
    }
    const struct macroblock *macroblock = &frame->macroblocks[place.index];
    bool is_16x16 = is_intra_16x16(macroblock);
    int block = block_of_part(part);
    int size = block < CHROMA_BLOCK     ? (pattern >> block / 4 & 1 ? 16 - is_16x16 : 0)
               : block < SAMPLE_BLOCKS  ? (pattern & PATTERN_CHROMA_AC ? 15 : 0)
               : block == LUMA_DC_BLOCK ? (is_16x16 ? 16 : 0)
                                        : (pattern > PATTERN_LUMA ? 4 : 0);
    if (size > 0)
        put_levels(writer,
                   levels_of(frame->scratch[place.index].levels[block].values,
                             macroblock->masks[block], size),
                   block_context(frame, place, block < SAMPLE_BLOCKS ? block : 0));
}

INLINE bool is_skipped(const struct h264_frame *frame, struct place place, int pattern)
{
    const struct macroblock *macroblock = &frame->macroblocks[place.index];
    if (pattern || is_intra(macroblock))
        return false;
    struct neighbours n = neighbours_of(frame, place.x, place.y);
    return is_skip_motion(macroblock->motion, &n);
}
