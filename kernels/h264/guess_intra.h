/* A guess at intra prediction that needs no decoded neighbours: the best of the vertical,
 * horizontal and DC modes of a 4x4 block, from the source's own samples. */
#pragma once

#include "kernels/h264/frame.h"

struct intra_guess {
    struct block prediction;
    int satd;
};

INLINE void try_intra_guess(struct intra_guess *best, struct block source, struct block prediction)
{
    int satd = block_satd(source, prediction);
    if (satd < best->satd)
        best->prediction = prediction, best->satd = satd;
}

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
    struct block source = block_load(at, pitch);
    struct block flat = block_of_rows(word_repeating((word_sum(above) + word_sum(left) + 4) / 8));
    struct intra_guess best = {flat, block_satd(source, flat)};
    try_intra_guess(&best, source, block_of_rows(above));
    try_intra_guess(&best, source, block_of_columns(left));
    return best;
}
