/* Chooses each inter macroblock's vectors by rate and distortion.
 *
 * A vector's bits depend on the neighbours' vectors, which a serial encoder has chosen already.
 * Here a quarter of the macroblocks choose in each step, with all the others fixed. Each counts its
 * own bits and those of the three macroblocks that are predicted from it. No two of one step read
 * each other's vectors, so the order within a step does not matter. Four steps sweep the picture. A
 * second sweep saves another 4% of the bytes. */
#include "kernels/h264/guess_intra.h"
#include "kernels/h264/reference.h"

enum {
    CANDIDATES = 8,
    MIXTURES = 3, /* the best candidate for each partition of 16x8, 8x16 and 8x8 */
    OPTIONS = CANDIDATES + MIXTURES + 1, /* the last is intra */
};

/* The macroblocks whose bits depend on the choice. */
enum { SELF, RIGHT, BELOW, BELOW_LEFT, DEPENDANTS };

struct choice {
    struct motion proposed[CANDIDATES]; /* some of them twice */
    struct motion options[OPTIONS];
    struct block_cost block_costs[CANDIDATES][16];
    int coded[OPTIONS][4], dropped[OPTIONS][4]; /* each quadrant's cost */
    int bits[OPTIONS][DEPENDANTS];
};

/* By a quarter sample, in one of four directions. */
INLINE struct motion nudged(struct motion motion, int direction)
{
    int move = direction & 1 ? 1 : -1;
    UNROLLED
    for (int i = 0; i < 4; i++)
        motion.vectors[i] =
            vector_moved(motion.vectors[i], direction & 2 ? 0 : move, direction & 2 ? move : 0);
    return motion;
}

/* Both sweeps try the vectors that cost the fewest bits, and that of the macroblock below. The
 * first also tries the search's and the other neighbours'. In their place the second tries the
 * vectors that were chosen, and those beside them. */
INLINE struct motion candidate(const struct h264_frame *frame, struct place place,
                               const struct neighbours *n, int sweep, int i)
{
    const struct macroblock *macroblock = &frame->macroblocks[place.index];
    if (i >= 3 && sweep > 0 && !is_intra(macroblock))
        return i == 3 ? macroblock->motion : nudged(macroblock->motion, i - 4);
    if (i == 3)
        return macroblock->found;
    int vector = i == 0   ? skip_vector(n)
                 : i == 1 ? predict_whole(n)
                 : i == 2 ? vector_at(frame, place.x, place.y + 1, 0)
                 : i == 4 ? n->left[0]
                 : i == 5 ? n->above[0]
                 : i == 6 ? vector_at(frame, place.x + 1, place.y, 0)
                          : macroblock->found_whole;
    return motion_of(vector == NO_VECTOR ? macroblock->found_whole : vector);
}

/* Returns how many distinct ones there are. */
INLINE int list_candidates(const struct h264_frame *frame, struct place place,
                           const struct neighbours *n, struct choice *c, int sweep)
{
    struct motion *all = c->proposed;
    WARP_FOR (i, 0, CANDIDATES)
        all[i] = candidate(frame, place, n, sweep, i);
    warp_sync();
    unsigned distinct = 0;
    WARP_FOR (i, 0, CANDIDATES) {
        bool is_new = true;
        for (int earlier = 0; earlier < i; earlier++)
            is_new &= !motion_equals(all[earlier], all[i]);
        distinct |= (unsigned)is_new << i;
    }
    distinct = warp_sum(distinct);
    WARP_FOR (i, 0, CANDIDATES)
        if (distinct >> i & 1)
            c->options[count_bits(distinct & ((1u << i) - 1))] = all[i];
    warp_sync();
    return count_bits(distinct);
}

INLINE void weigh_residuals(const struct h264_frame *frame, struct place place,
                            const struct quantiser *q, struct choice *c, int count)
{
    WARP_FOR (lane, 0, 32) {
        int block = lane % 16, coefficients[16];
        struct block source = source_block(frame, place, block);
        for (int i = lane / 16; i < count; i += 2) {
            int vector = c->options[i].vectors[block / 4];
            block_transform(source, predict_luma(frame, place, block, vector), CORE_TRANSFORM,
                            coefficients);
            c->block_costs[i][block] = guess_block_cost(q, coefficients);
        }
    }
    warp_sync();
    WARP_FOR (i, 0, 4 * count) {
        int coded = q->lambda * QUADRANT_BITS, dropped = 0;
        UNROLLED
        for (int block = 0; block < 4; block++) {
            coded += c->block_costs[i / 4][4 * (i % 4) + block].coded;
            dropped += c->block_costs[i / 4][4 * (i % 4) + block].dropped;
        }
        c->coded[i / 4][i % 4] = int_min(coded, dropped);
        c->dropped[i / 4][i % 4] = dropped;
    }
    warp_sync();
}

/* Costs are compared in these units, so that a macroblock's fits a key. */
enum { COST_UNIT = 4 };

INLINE void mix_candidates(const struct quantiser *q, int predicted, struct choice *c, int count)
{
    WARP_FOR (i, 0, 4 * MIXTURES) {
        int mixture = i / 4, quadrant = i % 4;
        int partner = mixture == 2 ? quadrant : quadrant ^ (1 + mixture);
        unsigned best = NO_KEY;
        for (int k = 0; k < count; k++) {
            const int *vectors = c->options[k].vectors;
            int cost = c->coded[k][quadrant] + (partner != quadrant ? c->coded[k][partner] : 0) +
                       4 * q->lambda * vector_bits(vectors[quadrant], predicted);
            if (vectors[quadrant] == vectors[partner])
                best = lesser_key(best, cost / COST_UNIT, k);
        }
        int k = key_index(best), option = count + mixture;
        c->options[option].vectors[quadrant] = c->options[k].vectors[quadrant];
        c->coded[option][quadrant] = c->coded[k][quadrant];
        c->dropped[option][quadrant] = c->dropped[k][quadrant];
    }
    warp_sync();
}

INLINE bool is_intra_at(const struct h264_frame *frame, int x, int y)
{
    return frame_has(frame, x, y) && is_intra(&frame->macroblocks[y * frame->columns + x]);
}

/* Whether it has an intra neighbour across one of the diagonals at which chains should end. */
INLINE bool joins_intra_chains(const struct h264_frame *frame, struct place place)
{
    int diagonal = (place.x + place.y) % CHAIN_LENGTH, side = diagonal == 0 ? -1 : 1;
    return (diagonal == 0 || diagonal == CHAIN_LENGTH - 1) &&
           (is_intra_at(frame, place.x + side, place.y) ||
            is_intra_at(frame, place.x, place.y + side));
}

INLINE void add_intra_option(const struct h264_frame *frame, struct place place,
                             const struct quantiser *q, struct choice *c, int option, int sweep)
{
    WARP_SHARED(struct intra_guessing, guessing);
    struct macroblock *macroblock = &frame->macroblocks[place.index];
    int cost = sweep == 0 ? guess_intra_cost(frame, place, guessing, q) : macroblock->intra_cost;
    if (sweep == 0 && WARP_LANE == 0)
        macroblock->intra_cost = cost;
    if (joins_intra_chains(frame, place))
        cost += q->lambda * CHAIN_BITS;
    WARP_FOR (quadrant, 0, 4) {
        c->options[option].vectors[quadrant] = NO_VECTOR;
        c->coded[option][quadrant] = c->dropped[option][quadrant] = cost / 4;
    }
    warp_sync();
}

/* The quarter bits of a macroblock beside its residual, negated if having no residual skips it. */
INLINE int header_bits(struct motion motion, const struct neighbours *n)
{
    struct bit_writer counter = {0};
    put_motion(&counter, motion, n);
    int bits = 4 * counter.position + CODED_BITS;
    return is_skip_motion(motion, n) ? -bits : bits;
}

/* What a dependant's neighbours are if this macroblock has `own`. */
INLINE struct neighbours neighbours_given(struct neighbours n, int who, struct motion own)
{
    if (who == RIGHT)
        n.left[0] = own.vectors[1], n.left[1] = own.vectors[3];
    if (who == BELOW)
        n.above[0] = own.vectors[2], n.above[1] = own.vectors[3];
    if (who == BELOW_LEFT)
        n.corner = own.vectors[2];
    return n;
}

INLINE void count_headers(const struct h264_frame *frame, struct place place, struct choice *c,
                          int count)
{
    enum { LANES = WARP_SIZE == 1 ? (int)DEPENDANTS : (int)WARP_SIZE };
    WARP_FOR (lane, 0, LANES) {
        int who = lane % DEPENDANTS;
        int x = place.x + (who == RIGHT) - (who == BELOW_LEFT), y = place.y + (who >= BELOW);
        bool is_there = frame_has(frame, x, y);
        const struct macroblock *other =
            &frame->macroblocks[is_there ? y * frame->columns + x : place.index];
        struct motion others = is_there ? other->motion : motion_of(NO_VECTOR);
        struct neighbours present = neighbours_of(frame, x, y);
        for (int i = lane / DEPENDANTS; i < count; i += LANES / DEPENDANTS) {
            struct neighbours n = neighbours_given(present, who, c->options[i]);
            struct motion motion = who == SELF ? c->options[i] : others;
            int bits = motion.vectors[0] != NO_VECTOR ? header_bits(motion, &n) : 0;
            c->bits[i][who] = who == SELF               ? bits
                              : other->expects_residual ? int_abs(bits)
                                                        : int_max(bits, 0);
        }
    }
    warp_sync();
}

/* Returns a key whose index is twice the option's, plus one if it has a residual. */
INLINE unsigned pick_option(const struct quantiser *q, const struct choice *c, int count, int share)
{
    unsigned best = NO_KEY;
    WARP_FOR (i, 0, 2 * count) {
        bool has_residual = i % 2;
        const int *bits = c->bits[i / 2],
                  *costs = has_residual ? c->coded[i / 2] : c->dropped[i / 2];
        int own = has_residual ? int_abs(bits[SELF]) + RESIDUAL_BITS : int_max(bits[SELF], 0);
        int others = (bits[RIGHT] + bits[BELOW] + bits[BELOW_LEFT]) * share / 64;
        int cost = costs[0] + costs[1] + costs[2] + costs[3] + q->lambda * (own + others);
        best = lesser_key(best, cost / COST_UNIT, i);
    }
    return warp_least(best);
}

INLINE void h264_choose(const struct h264_frame *frame, int step, int index)
{
    int across = (frame->columns + 1) / 2, sweep = step / 4;
    int x = 2 * (index % across) + (step & 1), y = 2 * (index / across) + (step >> 1 & 1);
    if (!frame_has(frame, x, y))
        return;
    struct place place = place_at(frame, x, y);
    struct macroblock *macroblock = &frame->macroblocks[place.index];
    if (macroblock->prospect == SURELY_INTRA || macroblock->is_unchanged)
        return;
    WARP_SHARED(struct choice, c);
    struct quantiser q = inter_quantiser(macroblock, frame->tally->report.qp, false);
    struct neighbours n = neighbours_of(frame, x, y);
    int count = list_candidates(frame, place, &n, c, sweep);
    weigh_residuals(frame, place, &q, c, count);
    mix_candidates(&q, predict_whole(&n), c, count);
    count += MIXTURES;
    if (macroblock->prospect == INTER_OR_INTRA)
        add_intra_option(frame, place, &q, c, count++, sweep);
    count_headers(frame, place, c, count);
    int best = key_index(pick_option(&q, c, count, sweep == 0 ? FIRST_DEPENDANT_SHARE : 64));
    if (WARP_LANE == 0) {
        macroblock->motion = c->options[best / 2];
        macroblock->expects_residual = best % 2;
    }
}

H264_KERNEL(h264_choose, 2)
