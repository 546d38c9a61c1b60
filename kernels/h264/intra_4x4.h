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

INLINE int canvas_offset(int column, int row)
{
    return CANVAS_START + 4 * (row * CANVAS_PITCH + column);
}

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

/* A block, as the half of the warp that codes it knows it. */
struct block_4x4 {
    int column, row, slot;
    unsigned char *first; /* on the canvas */
    bool has_left, has_above;
};

/* The blocks of a step are those whose column + 2 * row it is. The row may lie outside. */
INLINE struct block_4x4 block_of_step(struct intra_4x4 *s, struct place place, int step, int slot)
{
    int row = step / 2 - slot, column = step - 2 * row;
    struct block_4x4 block = {column,
                              row,
                              slot,
                              s->canvas + canvas_offset(column, row & 3),
                              place.x > 0 || column > 0,
                              place.y > 0 || row > 0};
    return block;
}

/* A bit for each block, row by row, that comes after the one above and to its right. The others
 * repeat their last sample instead. So does the top right block, which then shuns the modes that
 * read past it: waiting for the macroblock there would make the wavefront a third longer. */
enum { BLOCKS_WITH_ABOVE_RIGHT = 0x5757 };

INLINE int edge_sample(struct block_4x4 block, int i)
{
    bool is_repeated = i > 8 && !(BLOCKS_WITH_ABOVE_RIGHT >> (4 * block.row + block.column) & 1);
    i = int_min(int_max(i, 0), EDGE_LENGTH - 1);
    int from_corner = i < EDGE_CORNER ? (EDGE_CORNER - i) * CANVAS_PITCH : i - EDGE_CORNER;
    return block.first[(is_repeated ? 8 - EDGE_CORNER : from_corner) - CANVAS_PITCH - 1];
}

INLINE void fill_tap(struct intra_4x4 *s, struct block_4x4 block, int i)
{
    int before = edge_sample(block, i - 1), sample = edge_sample(block, i);
    int after = edge_sample(block, i + 1), left = 0;
    UNROLLED
    for (int y = 0; y < 4; y++)
        left += block.first[y * CANVAS_PITCH - 1];
    int dc = mean_of_lines(word_sum(word_load_aligned(block.first - CANVAS_PITCH)), block.has_above,
                           left, block.has_left, 2);
    unsigned char *taps = s->taps[block.slot];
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

INLINE unsigned banned_4x4_modes(struct block_4x4 block)
{
    return (block.has_left ? 0 : MODES_USING_LEFT) | (block.has_above ? 0 : MODES_USING_ABOVE) |
           (block.column == 3 && block.row == 0 ? MODES_USING_ABOVE_RIGHT : 0);
}

/* Leaves the best mode, and its prediction. With no modes to try it only keeps the warp company. */
INLINE void choose_4x4_mode(struct intra_4x4 *s, struct block_4x4 block, int modes, int mode_cost)
{
    unsigned best = NO_KEY;
    struct block best_prediction = {{0}};
    HALF_WARP_FOR (mode, modes) {
        int predicted = predict_4x4_mode(s->modes[1 + block.row][block.column],
                                         s->modes[block.row][1 + block.column]);
        struct block prediction = predict_4x4(s->taps[block.slot], s->mode_taps[mode]);
        int cost = block_satd(s->sources[block_at(block.column, block.row)], prediction);
        unsigned key = lesser_key(best, cost + (mode == predicted ? 0 : mode_cost), mode);
        if (key != best && !(banned_4x4_modes(block) >> mode & 1))
            best = key, best_prediction = prediction;
    }
    if (half_warp_least(best) == best && modes > 0) {
        s->modes[1 + block.row][1 + block.column] = key_index(best);
        s->predictions[block.slot] = best_prediction;
    }
}

/* The `i`th level in zigzag order. */
INLINE void quantise_4x4_level(struct intra_4x4 *s, struct residual *r, const struct quantiser *q,
                               struct block_4x4 block, int i)
{
    int number = block_at(block.column, block.row), place = zigzag(i), type = scale_class(place);
    int coefficient = block_coefficient(s->sources[number], s->predictions[block.slot], place);
    int forward = type == 0 ? q->forward[0] : type == 1 ? q->forward[1] : q->forward[2];
    int inverse = type == 0 ? q->inverse[0] : type == 1 ? q->inverse[1] : q->inverse[2];
    int magnitude = int_abs(coefficient) * forward >> q->shift;
    int level = level_of(q, magnitude - (magnitude < STEP ? ROUNDING_SLOPE * i / 16 : 0));
    level = coefficient < 0 ? -level : level;
    r->levels[number][i] = level;
    s->scaled[block.slot][place] = level * inverse;
}

INLINE void decode_4x4_sample(struct intra_4x4 *s, struct block_4x4 block, int x, int y)
{
    int predicted = word_sample(s->predictions[block.slot].rows[y], x);
    block.first[y * CANVAS_PITCH + x] =
        clamp_sample(predicted + residual_sample(s->scaled[block.slot], x, y));
}

/* Leaves the levels in the residual, and the decoded samples on the canvas. */
INLINE void code_4x4(struct intra_4x4 *s, struct residual *r, const struct quantiser *q,
                     struct place place, int mode_cost)
{
    for (int step = 0; step < STEPS_4X4; step++) {
        WARP_HALVES (slot) {
            struct block_4x4 block = block_of_step(s, place, step, slot);
            int lanes = block.row >= 0 && block.row < 4 ? 16 : 0;
            HALF_WARP_FOR (i, int_min(lanes, TAP_DC + 1))
                fill_tap(s, block, i);
            warp_sync();
            choose_4x4_mode(s, block, int_min(lanes, MODES_4X4), mode_cost);
            warp_sync();
            HALF_WARP_FOR (i, lanes)
                quantise_4x4_level(s, r, q, block, i);
            warp_sync();
            HALF_WARP_FOR (i, lanes)
                decode_4x4_sample(s, block, i % 4, i / 4);
            warp_sync();
        }
    }
}
