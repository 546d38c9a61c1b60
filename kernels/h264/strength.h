/* How strongly deblock.h filters each edge (8.7.2.1). */
#pragma once

#include "kernels/h264/vector.h"

INLINE int edge_strength(const struct h264_frame *frame, struct place place, int lines, int line,
                         int edge)
{
    if (edge == 0 && (lines == ROWS ? place.x : place.y) == 0)
        return 0;
    const struct macroblock *q = &frame->macroblocks[place.index];
    const struct macroblock *p = edge > 0 ? q : lines == ROWS ? q - 1 : q - frame->columns;
    if (is_intra(p) || is_intra(q))
        return edge == 0 ? STRONG : 3;
    int before = (edge + 3) % 4;
    int p_block = lines == ROWS ? block_at(before, line) : block_at(line, before);
    int q_block = lines == ROWS ? block_at(edge, line) : block_at(line, edge);
    if (p->masks[p_block] || q->masks[q_block])
        return 2;
    int a = p->motion.vectors[p_block / 4], b = q->motion.vectors[q_block / 4];
    return int_abs(vector_x(a) - vector_x(b)) >= 4 || int_abs(vector_y(a) - vector_y(b)) >= 4;
}

INLINE void find_strengths(const struct h264_frame *frame, int index)
{
    WARP_FOR (i, 0, 32)
        ((unsigned char *)frame->edges[index].strengths)[i] =
            edge_strength(frame, place_of(frame, index), i / 16, i / 4 % 4, i % 4);
}
