/* A warp codes a macroblock's residual, a block to a lane, and decodes it as the decoder will. */
#pragma once

#include "kernels/h264/cavlc.h"
#include "kernels/h264/quantiser.h"

enum { LEVELS_PITCH = 18 }; /* puts the lanes' blocks in different banks of shared memory */

struct residual {
    struct block predictions[SAMPLE_BLOCKS];
    short levels[BLOCKS][LEVELS_PITCH];
    unsigned short magnitudes[BLOCKS][LEVELS_PITCH];
    unsigned short masks[BLOCKS];
    int gains[BLOCKS];      /* how much less a block costs with its levels than with none */
    int dcs[SAMPLE_BLOCKS]; /* coefficients on the way in, and scaled levels on the way out */
};

INLINE void quantise_level(struct residual *r, const struct quantiser *q, int block, int i,
                           int coefficient, int magnitude, unsigned *mask)
{
    int level = level_of(q, magnitude);
    r->levels[block][i] = coefficient < 0 ? -level : level;
    r->magnitudes[block][i] = int_min(magnitude, 0xffff);
    *mask |= (unsigned)(level != 0) << i;
}

/* Leaves the DC apart if the block has only 15 levels. */
INLINE void quantise_block(struct residual *r, const struct quantiser *q, int block,
                           struct block source, int size)
{
    int coefficients[16];
    block_transform(source, r->predictions[block], CORE_TRANSFORM, coefficients);
    r->dcs[block] = coefficients[0];
    coefficients[0] = size == 16 ? coefficients[0] : 0;
    unsigned mask = 0;
    UNROLLED_BLOCK
    for (int i = 0; i < 16; i++) {
        int coefficient = coefficients[zigzag(i)];
        quantise_level(r, q, block, i, coefficient, magnitude_of(q, coefficient, zigzag(i)), &mask);
    }
    r->masks[block] = mask;
}

INLINE void transform_chroma_dcs(int *dcs)
{
    int a = dcs[0] + dcs[1], b = dcs[0] - dcs[1], c = dcs[2] + dcs[3], d = dcs[2] - dcs[3];
    dcs[0] = a + c, dcs[1] = b + d, dcs[2] = a - c, dcs[3] = b - d;
}

/* The DCs of the four blocks that a chroma DC block stands for. */
INLINE int *chroma_dcs(struct residual *r, int block)
{
    return r->dcs + CHROMA_BLOCK + 4 * (block - CHROMA_DC_BLOCK);
}

INLINE void quantise_chroma_dcs(struct residual *r, const struct quantiser *q, int block)
{
    int *dcs = chroma_dcs(r, block);
    unsigned mask = 0;
    transform_chroma_dcs(dcs);
    UNROLLED
    for (int i = 0; i < 4; i++)
        quantise_level(r, q, block, i, dcs[i], magnitude_of(q, dcs[i], 0) / 2, &mask);
    r->masks[block] = mask;
}

/* 8.5.11.2 */
INLINE void decode_chroma_dcs(struct residual *r, const struct quantiser *q, int block)
{
    int dcs[4];
    UNROLLED
    for (int i = 0; i < 4; i++)
        dcs[i] = r->masks[block] ? r->levels[block][i] : 0;
    transform_chroma_dcs(dcs);
    UNROLLED
    for (int i = 0; i < 4; i++)
        chroma_dcs(r, block)[i] = dcs[i] * q->inverse[0] >> 1;
}

/* The most that lowering a level by one is taken to save, in quarter bits: to 0, and otherwise. */
enum { MOST_SAVED_BY_DROPPING = 48, MOST_SAVED_BY_LOWERING = 8 };

/* Lowers each level, from the last to the first, where the bits that CAVLC saves are worth more
 * than the distortion. Then drops the block if nothing is gained by it. */
INLINE void optimise_levels(struct residual *r, int lambda, int block, int size)
{
    short *levels = r->levels[block];
    unsigned mask = r->masks[block];
    const int context = 0; /* the neighbours' levels are not known yet, and most have none */
    int gain = 0;
    int bits = levels_bits(levels_of(levels, mask, size), context);
    for (unsigned rest = mask; rest; rest ^= 1u << highest_bit(rest)) {
        int i = highest_bit(rest), old = levels[i], level = int_abs(old);
        int magnitude = r->magnitudes[block][i];
        int loss = distortion(magnitude, level - 1) - distortion(magnitude, level);
        if (loss < lambda * (level == 1 ? MOST_SAVED_BY_DROPPING : MOST_SAVED_BY_LOWERING)) {
            unsigned lowered_mask = mask ^ (unsigned)(level == 1) << i;
            levels[i] = old < 0 ? old + 1 : old - 1;
            int lowered_bits = levels_bits(levels_of(levels, lowered_mask, size), context);
            if (loss < 4 * lambda * (bits - lowered_bits))
                mask = lowered_mask, bits = lowered_bits, level--;
            else
                levels[i] = old;
        }
        gain += distortion(magnitude, 0) - distortion(magnitude, level);
    }
    gain -= 4 * lambda * (bits - levels_bits(levels_of(levels, 0, size), context));
    r->masks[block] = gain > 0 ? mask : 0;
    r->gains[block] = int_max(gain, 0);
}

/* Much sooner than that, and nearly as good for an intra block: keeps all levels or none. */
INLINE void weigh_levels(struct residual *r, const struct quantiser *q, int block)
{
    int gain = 0;
    UNROLLED_BLOCK
    for (int i = 1; i < 16; i++) {
        int magnitude = r->magnitudes[block][i], level = int_abs(r->levels[block][i]);
        gain += level ? distortion(magnitude, 0) - guess_level_cost(q, magnitude, level, i) : 0;
    }
    r->masks[block] = gain > 0 ? r->masks[block] : 0;
    r->gains[block] = int_max(gain, 0);
}

/* Writes a block to the decoded picture. */
INLINE void decode_block(const struct h264_frame *frame, struct place place,
                         const struct residual *r, const struct quantiser *q, int block, int size)
{
    struct block decoded = r->predictions[block];
    int dc = size == 16 ? 0 : r->dcs[block];
    if (r->masks[block] || dc) {
        int coefficients[16] = {0};
        if (r->masks[block])
            scale_levels(q, r->levels[block], coefficients);
        coefficients[0] += dc;
        decoded = block_add_residual(decoded, coefficients);
    }
    block_store(frame->decoded + block_offset(frame, place, block),
                plane_pitch(frame, block_plane(block)), decoded);
}

/* Keeps a block's levels for slice.c. */
INLINE void store_levels(const struct h264_frame *frame, struct place place,
                         const struct residual *r, int block)
{
    frame->macroblocks[place.index].masks[block] = r->masks[block];
    if (!r->masks[block])
        return;
    UNROLLED
    for (int half = 0; half < 2; half++) {
        struct block words;
        UNROLLED
        for (int i = 0; i < 4; i++) {
            const short *pair = r->levels[block] + 8 * half + 2 * i;
            words.rows[i] = (unsigned short)pair[0] | (unsigned)pair[1] << 16;
        }
        frame->scratch[place.index].levels[block].halves[half] = words;
    }
}
