/* Intra prediction of a whole plane of a macroblock: 16x16 luma (8.3.3), and chroma (8.3.4). */
#pragma once

#include "kernels/h264/bits.h"
#include "kernels/h264/quantiser.h"

/* As luma numbers them. */
enum whole_mode { WHOLE_VERTICAL, WHOLE_HORIZONTAL, WHOLE_DC, WHOLE_PLANE, WHOLE_MODES };

INLINE int chroma_mode_number(int mode)
{
    return mode == WHOLE_PLANE ? mode : WHOLE_DC - mode;
}

/* The decoded samples around a macroblock. Each line has the corner before its first sample. */
enum { BORDER_START = 4 };

struct __attribute__((aligned(4))) border {
    unsigned char above[BORDER_START + 16], left[BORDER_START + 16];
};

/* At (x, y) from a macroblock's first sample in `picture`, the source or the decoded one. Samples
 * outside read as 0, and no mode that is allowed there uses them. */
INLINE int border_sample(const struct h264_frame *frame, const unsigned char *picture,
                         struct place place, int plane, int x, int y)
{
    bool is_inside = (x >= 0 || place.x > 0) && (y >= 0 || place.y > 0);
    return is_inside
               ? picture[plane_offset(frame, plane, place) + y * plane_pitch(frame, plane) + x]
               : 0;
}

/* One border if `side` is 16, for luma, and two if it is 8. */
INLINE void load_borders(const struct h264_frame *frame, const unsigned char *picture,
                         struct place place, int side, struct border *borders)
{
    WARP_FOR (i, 0, 16 / side * (side + 1)) {
        int which = i / (side + 1), at = i % (side + 1) - 1;
        int plane = side == 16 ? PLANE_LUMA : PLANE_CB + which;
        int above = border_sample(frame, picture, place, plane, at, -1);
        int left = border_sample(frame, picture, place, plane, -1, at);
        borders[which].above[BORDER_START + at] = above;
        borders[which].left[BORDER_START + at] = left;
    }
    warp_sync();
}

INLINE bool allows_whole_mode(struct place place, int mode)
{
    return mode == WHOLE_DC ||
           ((place.y > 0 || mode == WHOLE_HORIZONTAL) && (place.x > 0 || mode == WHOLE_VERTICAL));
}

/* The mean of two lines of 1 << `shift` samples, or of the one that is used. */
INLINE int mean_of_lines(int above_sum, bool uses_above, int left_sum, bool uses_left, int shift)
{
    int sum = (uses_above ? above_sum : left_sum) + (uses_left ? left_sum : above_sum);
    return uses_above || uses_left ? (sum + (1 << shift)) >> (shift + 1) : 128;
}

INLINE unsigned border_word(const unsigned char *line, int word)
{
    return word_load_aligned(line + BORDER_START + 4 * word);
}

INLINE int predict_dc(const struct border *border, struct place place, int side, int column,
                      int row)
{
    bool has_above = place.y > 0, has_left = place.x > 0;
    if (side == 16) {
        int above = 0, left = 0;
        UNROLLED
        for (int i = 0; i < 4; i++) {
            above += word_sum(border_word(border->above, i));
            left += word_sum(border_word(border->left, i));
        }
        return mean_of_lines(above, has_above, left, has_left, 4);
    }
    /* A chroma block off the diagonal takes only the line that it touches, if that exists. */
    return mean_of_lines(
        word_sum(border_word(border->above, column)), has_above && !(row > column && has_left),
        word_sum(border_word(border->left, row)), has_left && !(column > row && has_above), 2);
}

INLINE int line_slope(const unsigned char *line, int side)
{
    const unsigned char *middle = line + BORDER_START + side / 2 - 1;
    int sum = 0;
    UNROLLED
    for (int i = 1; i <= side / 2; i++)
        sum += i * (middle[i] - middle[-i]);
    return ((side == 16 ? 5 : 34) * sum + 32) >> 6;
}

INLINE struct block predict_plane(const struct border *border, int side, int column, int row)
{
    int across = line_slope(border->above, side), down = line_slope(border->left, side);
    int last = BORDER_START + side - 1, centre = side / 2 - 1;
    int first = 16 * (border->above[last] + border->left[last] + 1) +
                across * (4 * column - centre) + down * (4 * row - centre);
    struct block block = {{0}};
    UNROLLED_BLOCK
    for (int i = 0; i < 16; i++)
        block.rows[i / 4] |=
            (unsigned)clamp_sample((first + across * (i % 4) + down * (i / 4)) >> 5) << 8 * (i % 4);
    return block;
}

/* `side` is a constant: 16 or 8. `block` counts within the plane. */
INLINE struct block predict_whole_mode(const struct border *border, struct place place, int side,
                                       int mode, int block)
{
    int column = block_column(block), row = block_row(block);
    switch (mode) {
    case WHOLE_VERTICAL:
        return block_of_rows(border_word(border->above, column));
    case WHOLE_HORIZONTAL:
        return block_of_columns(border_word(border->left, row));
    case WHOLE_DC:
        return block_of_rows(word_repeating(predict_dc(border, place, side, column, row)));
    default:
        return predict_plane(border, side, column, row);
    }
}

struct intra_whole {
    struct border borders[2];
    int satds[WHOLE_MODES][16];
    int dcs[16]; /* by block */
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
