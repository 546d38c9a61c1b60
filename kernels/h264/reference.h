/* Prediction from the last picture (8.4.2.2). The reference has four luma planes: whole samples,
 * then those half a sample to the right, half a sample down, and both. Cb and Cr follow. Each has a
 * margin in which its edges repeat. */
#pragma once

#include "kernels/h264/vector.h"

enum { REFERENCE_SLACK = 16 }; /* bytes past its end, which word_load() may read */

INLINE int reference_pitch(const struct h264_frame *frame)
{
    return 16 * frame->columns + 2 * H264_MARGIN;
}

INLINE int reference_plane_size(const struct h264_frame *frame)
{
    return reference_pitch(frame) * (16 * frame->rows + 2 * H264_MARGIN);
}

INLINE int reference_size(const struct h264_frame *frame)
{
    return reference_plane_size(frame) * 9 / 2 + REFERENCE_SLACK;
}

/* `x` and `y` count half samples. */
INLINE int reference_luma_offset(const struct h264_frame *frame, int x, int y)
{
    return ((x & 1) + 2 * (y & 1)) * reference_plane_size(frame) +
           ((y >> 1) + H264_MARGIN) * reference_pitch(frame) + (x >> 1) + H264_MARGIN;
}

INLINE int reference_chroma_offset(const struct h264_frame *frame, int plane, int x, int y)
{
    return (16 + plane - PLANE_CB) * (reference_plane_size(frame) / 4) +
           (y + H264_MARGIN / 2) * (reference_pitch(frame) / 2) + x + H264_MARGIN / 2;
}

INLINE struct block reference_block(const struct h264_frame *frame, int offset)
{
    struct block block;
    UNROLLED
    for (int row = 0; row < 4; row++)
        block.rows[row] = word_load(frame->reference + row * reference_pitch(frame), offset);
    return block;
}

/* Far enough outside the picture, moving further changes nothing. So clamping a block's place makes
 * every vector safe and exact. */
INLINE struct block predict_luma(const struct h264_frame *frame, struct place place, int block,
                                 int vector)
{
    int x = 64 * place.x + 16 * block_column(block) + vector_x(vector);
    int y = 64 * place.y + 16 * block_row(block) + vector_y(vector);
    x = int_min(int_max(x, -48), 64 * frame->columns + 16);
    y = int_min(int_max(y, -48), 64 * frame->rows + 16);
    /* A quarter sample is the mean of the two nearest half samples. Where four are as near, it
     * takes the two that are whole in one direction. */
    int crosses = x & y & 1 & ~((x ^ y) >> 1);
    int first = reference_luma_offset(frame, (x >> 1) + crosses, y >> 1);
    int second = reference_luma_offset(frame, ((x + 1) >> 1) - crosses, (y + 1) >> 1);
    struct block prediction = reference_block(frame, first);
    struct block other = second == first ? prediction : reference_block(frame, second);
    UNROLLED
    for (int row = 0; row < 4; row++)
        prediction.rows[row] = word_mean(prediction.rows[row], other.rows[row]);
    return prediction;
}

/* Every other sample of a word, with room for 8 more bits each. */
INLINE unsigned spread_samples(unsigned word, int parity)
{
    return word >> 8 * parity & 0x00ff00ff;
}

INLINE struct block predict_chroma(const struct h264_frame *frame, struct place place, int block,
                                   int vector)
{
    int x = 64 * place.x + 32 * (block & 1) + vector_x(vector);
    int y = 64 * place.y + 16 * (block & 2) + vector_y(vector);
    x = int_min(int_max(x, -48), 64 * frame->columns);
    y = int_min(int_max(y, -48), 64 * frame->rows);
    int offset = reference_chroma_offset(frame, block_plane(block), x >> 3, y >> 3);
    unsigned right = x & 7, down = y & 7, across[5][2];
    UNROLLED
    for (int row = 0; row < 5; row++) {
        const unsigned char *base = frame->reference + row * (reference_pitch(frame) / 2);
        unsigned a = word_load(base, offset), b = word_load(base, offset + 1);
        UNROLLED
        for (int parity = 0; parity < 2; parity++)
            across[row][parity] =
                (8 - right) * spread_samples(a, parity) + right * spread_samples(b, parity);
    }
    struct block prediction = {{0}};
    UNROLLED
    for (int i = 0; i < 8; i++) {
        int row = i / 2, parity = i % 2;
        unsigned sum = (8 - down) * across[row][parity] + down * across[row + 1][parity];
        prediction.rows[row] |= ((sum + 0x00200020) >> 6 & 0x00ff00ff) << 8 * parity;
    }
    return prediction;
}

INLINE struct block predict_block(const struct h264_frame *frame, struct place place, int block,
                                  const struct motion *motion)
{
    return block < CHROMA_BLOCK ? predict_luma(frame, place, block, motion->vectors[block / 4])
                                : predict_chroma(frame, place, block, motion->vectors[block % 4]);
}
