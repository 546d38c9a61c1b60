/* Intra 4x4 prediction (8.3.1). A block needs the decoded blocks to its left and above, so a
 * macroblock takes ten steps of up to two blocks, with half of the warp for each. All later
 * macroblocks wait for this, so a block is spread over its lanes: first a mode to each, and then a
 * sample. */
#pragma once

#include "kernels/h264/intra_whole.h"
#include "kernels/h264/residual.h"

/* A block's edge runs up its left side, through the corner, and along eight samples above it. Every
 * predicted sample is a tap: one of those 13, their mean, or a filter over two or three of them. */
enum {
    EDGE_CORNER = 4,
    EDGE_LENGTH = 13,
    TAP_DC = 13,
    TAP_PAIRS = 16,
    TAP_TRIPLES = 32,
    TAPS = 48
};

enum { MODES_4X4 = 9, STEPS_4X4 = 10 };

// clang-format off
TABLE unsigned char __attribute__((aligned(16))) mode_taps[MODES_4X4][16] = {
    { 5,  6,  7,  8,  5,  6,  7,  8,  5,  6,  7,  8,  5,  6,  7,  8}, /* vertical */
    { 3,  3,  3,  3,  2,  2,  2,  2,  1,  1,  1,  1,  0,  0,  0,  0}, /* horizontal */
    {13, 13, 13, 13, 13, 13, 13, 13, 13, 13, 13, 13, 13, 13, 13, 13}, /* DC */
    {38, 39, 40, 41, 39, 40, 41, 42, 40, 41, 42, 43, 41, 42, 43, 44}, /* diagonal down left */
    {36, 37, 38, 39, 35, 36, 37, 38, 34, 35, 36, 37, 33, 34, 35, 36}, /* diagonal down right */
    {20, 21, 22, 23, 36, 37, 38, 39, 35, 20, 21, 22, 34, 36, 37, 38}, /* vertical right */
    {19, 36, 37, 38, 18, 35, 19, 36, 17, 34, 18, 35, 16, 33, 17, 34}, /* horizontal down */
    {21, 22, 23, 24, 38, 39, 40, 41, 22, 23, 24, 25, 39, 40, 41, 42}, /* vertical left */
    {18, 34, 17, 33, 17, 33, 16, 32, 16, 32,  0,  0,  0,  0,  0,  0}, /* horizontal up */
};
// clang-format on

/* A bit for each mode that reads samples there. */
enum { MODES_USING_LEFT = 0x172, MODES_USING_ABOVE = 0x0f9, MODES_USING_ABOVE_RIGHT = 0x088 };

enum { CANVAS_PITCH = 20, CANVAS_START = CANVAS_PITCH + 4 };

struct intra_4x4 {
    struct block sources[16];
    struct block mode_taps[MODES_4X4]; /* a copy, since a fence empties the cache */
    struct block predictions[2];
    int scaled[2][16];                       /* the levels, ready for the inverse transform */
    unsigned char canvas[17 * CANVAS_PITCH]; /* the decoded samples, with their border */
    unsigned char taps[2][TAPS];
    signed char modes[5][5]; /* with the neighbours' first; -1 outside the picture */
};

INLINE void copy_mode_taps(struct intra_4x4 *s)
{
    WARP_FOR (mode, 0, MODES_4X4)
        s->mode_taps[mode] = *(const struct block *)mode_taps[mode];
}

/* Takes the samples and modes that border on the macroblock. */
INLINE void load_4x4_border(const struct h264_frame *frame, struct place place, struct intra_4x4 *s)
{
    const struct macroblock *own = &frame->macroblocks[place.index];
    WARP_FOR (i, -1, 16) {
        int above = border_sample(frame, frame->decoded, place, PLANE_LUMA, i, -1);
        int left = border_sample(frame, frame->decoded, place, PLANE_LUMA, -1, i);
        int above_mode = place.y > 0 ? own[-frame->columns].block_modes[block_at(i & 3, 3)] : -1;
        int left_mode = place.x > 0 ? own[-1].block_modes[block_at(3, i & 3)] : -1;
        s->canvas[CANVAS_START - CANVAS_PITCH + i] = above;
        s->canvas[CANVAS_START + i * CANVAS_PITCH - 1] = left;
        if (i >= 12)
            s->modes[0][1 + i % 4] = above_mode, s->modes[1 + i % 4][0] = left_mode;
    }
    warp_sync();
}

/* The blocks of a step are those whose column + 2 * row it is. `slot` is 0 or 1. Returns -1 for
 * none. */
INLINE int block_of_step(int step, int slot)
{
    int row = step / 2 - slot, column = step - 2 * row;
    return row >= 0 && row < 4 ? block_at(column, row) : -1;
}

INLINE int canvas_offset(int block)
{
    return CANVAS_START + 4 * (block_row(block) * CANVAS_PITCH + block_column(block));
}

/* Blocks that come before the one above and to their right repeat their last sample instead. So
 * does the top right one, which then shuns the modes that read past it: waiting for the macroblock
 * there would make the wavefront a third longer. */
enum { BLOCKS_WITH_ABOVE_RIGHT = 0x5757, TOP_RIGHT_BLOCK = 5 };

INLINE int edge_sample(const struct intra_4x4 *s, int block, int i)
{
    i = int_min(int_max(i, 0), BLOCKS_WITH_ABOVE_RIGHT >> block & 1 ? EDGE_LENGTH - 1 : 8);
    int from_corner = i < EDGE_CORNER ? (EDGE_CORNER - i) * CANVAS_PITCH : i - EDGE_CORNER;
    return s->canvas[canvas_offset(block) - CANVAS_PITCH - 1 + from_corner];
}

INLINE void fill_tap(struct intra_4x4 *s, struct place place, int block, int i, unsigned char *taps)
{
    int before = edge_sample(s, block, i - 1), sample = edge_sample(s, block, i);
    int after = edge_sample(s, block, i + 1);
    const unsigned char *first = s->canvas + canvas_offset(block);
    int left = first[-1] + first[CANVAS_PITCH - 1] + first[2 * CANVAS_PITCH - 1] +
               first[3 * CANVAS_PITCH - 1];
    int dc = mean_of_lines(word_sum(word_load_aligned(first - CANVAS_PITCH)),
                           place.y > 0 || block_row(block) > 0, left,
                           place.x > 0 || block_column(block) > 0, 2);
    taps[i] = i == TAP_DC ? dc : sample;
    taps[TAP_PAIRS + i] = (sample + after + 1) >> 1;
    taps[TAP_TRIPLES + i] = (before + 2 * sample + after + 2) >> 2;
}

INLINE struct block predict_4x4(const unsigned char *taps, struct block indices)
{
    struct block prediction;
    UNROLLED
    for (int y = 0; y < 4; y++) {
        unsigned row = indices.rows[y];
        prediction.rows[y] = word_of(taps[word_sample(row, 0)], taps[word_sample(row, 1)],
                                     taps[word_sample(row, 2)], taps[word_sample(row, 3)]);
    }
    return prediction;
}

INLINE bool allows_4x4_mode(struct place place, int block, int mode)
{
    unsigned banned = (place.x == 0 && block_column(block) == 0 ? MODES_USING_LEFT : 0) |
                      (place.y == 0 && block_row(block) == 0 ? MODES_USING_ABOVE : 0) |
                      (block == TOP_RIGHT_BLOCK ? MODES_USING_ABOVE_RIGHT : 0);
    return !(banned >> mode & 1);
}

/* Leaves the best mode, and its prediction. */
INLINE void choose_4x4_mode(struct intra_4x4 *s, struct place place, int block, int slot,
                            int mode_cost)
{
    int column = block_column(block), row = block_row(block);
    unsigned best = NO_KEY;
    struct block best_prediction = {{0}};
    HALF_WARP_FOR (mode, 0, block >= 0 ? MODES_4X4 : 0) {
        int predicted = predict_4x4_mode(s->modes[1 + row][column], s->modes[row][1 + column]);
        struct block prediction = predict_4x4(s->taps[slot], s->mode_taps[mode]);
        int cost = block_satd(s->sources[block], prediction) + (mode == predicted ? 0 : mode_cost);
        if (allows_4x4_mode(place, block, mode) && lesser_key(best, cost, mode) != best)
            best = lesser_key(best, cost, mode), best_prediction = prediction;
    }
    if (half_warp_least(best) == best && block >= 0) {
        s->modes[1 + row][1 + column] = key_index(best);
        s->predictions[slot] = best_prediction;
    }
}

/* The `i`th level in zigzag order. */
INLINE void quantise_4x4_level(struct intra_4x4 *s, struct residual *r, const struct quantiser *q,
                               int block, int slot, int i)
{
    int place = zigzag(i), type = scale_class(place);
    int coefficient = block_coefficient(s->sources[block], s->predictions[slot], place);
    int forward = type == 0 ? q->forward[0] : type == 1 ? q->forward[1] : q->forward[2];
    int inverse = type == 0 ? q->inverse[0] : type == 1 ? q->inverse[1] : q->inverse[2];
    int level = level_of(q, int_abs(coefficient) * forward >> q->shift);
    level = coefficient < 0 ? -level : level;
    r->levels[block][i] = level;
    s->scaled[slot][place] = level * inverse;
}

INLINE void decode_4x4_sample(struct intra_4x4 *s, int block, int slot, int x, int y)
{
    int sample =
        word_sample(s->predictions[slot].rows[y], x) + residual_sample(s->scaled[slot], x, y);
    s->canvas[canvas_offset(block) + y * CANVAS_PITCH + x] = clamp_sample(sample);
}

/* Leaves the levels in the residual, and the decoded samples on the canvas. */
INLINE void code_4x4(struct intra_4x4 *s, struct residual *r, const struct quantiser *q,
                     struct place place, int mode_cost)
{
    for (int step = 0; step < STEPS_4X4; step++) {
        WARP_HALVES (slot) {
            int block = block_of_step(step, slot), samples = block >= 0 ? 16 : 0;
            HALF_WARP_FOR (i, 0, int_min(samples, TAP_DC + 1))
                fill_tap(s, place, block, i, s->taps[slot]);
            warp_sync();
            choose_4x4_mode(s, place, block, slot, mode_cost);
            warp_sync();
            HALF_WARP_FOR (i, 0, samples)
                quantise_4x4_level(s, r, q, block, slot, i);
            warp_sync();
            HALF_WARP_FOR (i, 0, samples)
                decode_4x4_sample(s, block, slot, i % 4, i / 4);
            warp_sync();
        }
    }
}
