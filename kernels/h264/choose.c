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

struct dependant {
    struct motion motion; /* with NO_VECTOR if it is intra, or outside the picture */
    struct neighbours neighbours;
    bool expects_residual;
};

struct choice {
    struct dependant dependants[DEPENDANTS];
    struct motion proposed[CANDIDATES]; /* some of them twice */
    struct motion options[OPTIONS];
    struct block_cost block_costs[CANDIDATES][16];
    int coded[OPTIONS][4], dropped[OPTIONS][4]; /* each quadrant's cost */
    int vector_costs[CANDIDATES][4];
    int bits[OPTIONS][DEPENDANTS];
};

/* All at once, since a step is too short to wait for memory often. */
INLINE void load_dependants(const struct h264_frame *frame, struct place place, struct choice *c)
{
    WARP_FOR (who, 0, DEPENDANTS) {
        int x = place.x + (who == RIGHT) - (who == BELOW_LEFT), y = place.y + (who >= BELOW);
        struct dependant dependant = {motion_of(NO_VECTOR), neighbours_of(frame, x, y), false};
        if (frame_has(frame, x, y)) {
            dependant.motion = frame->macroblocks[y * frame->columns + x].motion;
            dependant.expects_residual =
                frame->macroblocks[y * frame->columns + x].expects_residual;
        }
        c->dependants[who] = dependant;
    }
    warp_sync();
}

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
INLINE struct motion candidate(const struct dependant *dependants, struct finding finding,
                               int sweep, int i)
{
    const struct neighbours *n = &dependants[SELF].neighbours;
    struct motion chosen = dependants[SELF].motion;
    int below = dependants[BELOW].motion.vectors[0], right = dependants[RIGHT].motion.vectors[0];
    const int others[CANDIDATES] = {skip_vector(n), predict_whole(n), below, NO_VECTOR,
                                    finding.whole,  n->left[0],       right, n->above[0]};
    int vector = NO_VECTOR;
    UNROLLED
    for (int k = 0; k < CANDIDATES; k++)
        vector = k == i ? others[k] : vector;
    if (i >= 3 && sweep > 0 && chosen.vectors[0] != NO_VECTOR)
        return i == 3 ? chosen : nudged(chosen, i - 4);
    return i == 3 ? finding.quadrants : motion_of(vector == NO_VECTOR ? finding.whole : vector);
}

/* Returns how many distinct ones there are. */
INLINE int list_candidates(struct choice *c, struct finding finding, int sweep)
{
    struct motion *all = c->proposed;
    WARP_FOR (i, 0, CANDIDATES)
        all[i] = candidate(c->dependants, finding, sweep, i);
    warp_sync();
    unsigned repeated = 0;
    WARP_FOR (pair, 0, CANDIDATES * CANDIDATES) {
        int i = pair % CANDIDATES, other = pair / CANDIDATES;
        repeated |= (unsigned)((other < i) & motion_equals(all[other], all[i])) << i;
    }
    unsigned distinct = ~warp_or(repeated) & ((1u << CANDIDATES) - 1);
    WARP_FOR (i, 0, CANDIDATES)
        if (distinct >> i & 1)
            c->options[count_bits(distinct & ((1u << i) - 1))] = all[i];
    warp_sync();
    return count_bits(distinct);
}

/* Half of the warp takes each candidate. */
INLINE void weigh_blocks(const struct h264_frame *frame, struct place place,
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
}

INLINE void weigh_quadrants(const struct quantiser *q, struct choice *c, int count)
{
    int predicted = predict_whole(&c->dependants[SELF].neighbours);
    WARP_FOR (i, 0, 4 * count) {
        int option = i / 4, quadrant = i % 4, coded = q->lambda * QUADRANT_BITS, dropped = 0;
        UNROLLED
        for (int block = 4 * quadrant; block < 4 * quadrant + 4; block++) {
            coded += c->block_costs[option][block].coded;
            dropped += c->block_costs[option][block].dropped;
        }
        c->coded[option][quadrant] = int_min(coded, dropped);
        c->dropped[option][quadrant] = dropped;
        c->vector_costs[option][quadrant] =
            4 * q->lambda * vector_bits(c->options[option].vectors[quadrant], predicted);
    }
    warp_sync();
}

/* Costs are compared in these units, so that a macroblock's fits a key. */
enum { COST_UNIT = 4 };

INLINE void mix_candidates(struct choice *c, int count)
{
    WARP_FOR (i, 0, 4 * MIXTURES) {
        int mixture = i / 4, quadrant = i % 4;
        int partner = mixture == 2 ? quadrant : quadrant ^ (1 + mixture);
        unsigned best = NO_KEY;
        for (int k = 0; k < count; k++) {
            const int *vectors = c->options[k].vectors;
            int cost = c->coded[k][quadrant] + (partner != quadrant ? c->coded[k][partner] : 0) +
                       c->vector_costs[k][quadrant];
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

/* Whether it has an intra neighbour across one of the diagonals at which chains should end. */
INLINE bool joins_intra_chains(const struct h264_frame *frame, struct place place,
                               const struct dependant *dependants)
{
    const struct neighbours *n = &dependants[SELF].neighbours;
    int diagonal = (place.x + place.y) % CHAIN_LENGTH;
    if (diagonal == 0)
        return (place.x > 0 && n->left[0] == NO_VECTOR) ||
               (place.y > 0 && n->above[0] == NO_VECTOR);
    return diagonal == CHAIN_LENGTH - 1 &&
           ((place.x + 1 < frame->columns && dependants[RIGHT].motion.vectors[0] == NO_VECTOR) ||
            (place.y + 1 < frame->rows && dependants[BELOW].motion.vectors[0] == NO_VECTOR));
}

INLINE void add_intra_option(const struct h264_frame *frame, struct place place,
                             const struct quantiser *q, struct choice *c, int option, int sweep)
{
    WARP_SHARED(struct intra_guessing, guessing);
    struct macroblock *macroblock = &frame->macroblocks[place.index];
    int cost = sweep == 0 ? guess_intra_cost(frame, place, guessing, q) : macroblock->intra_cost;
    if (sweep == 0 && WARP_LANE == 0)
        macroblock->intra_cost = cost;
    if (joins_intra_chains(frame, place, c->dependants))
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
    int bits = 4 * motion_bits(motion, n) + CODED_BITS;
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

INLINE void count_headers(struct choice *c, int count)
{
    WARP_FOR (i, 0, count * DEPENDANTS) {
        int option = i / DEPENDANTS, who = i % DEPENDANTS;
        const struct dependant *dependant = &c->dependants[who];
        struct neighbours n = neighbours_given(dependant->neighbours, who, c->options[option]);
        struct motion motion = *(who == SELF ? &c->options[option] : &dependant->motion);
        int bits = header_bits(motion, &n) * (motion.vectors[0] != NO_VECTOR);
        c->bits[option][who] = who == SELF                   ? bits
                               : dependant->expects_residual ? int_abs(bits)
                                                             : int_max(bits, 0);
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
    struct finding finding = macroblock->finding;
    int qp = frame->tally->report.qp;
    WARP_SHARED(struct choice, c);
    load_dependants(frame, place, c);
    if (finding.prospect == SURELY_INTRA || finding.prospect == UNCHANGED)
        return;
    struct quantiser q = inter_quantiser(finding, qp, false);
    int count = list_candidates(c, finding, sweep);
    weigh_blocks(frame, place, &q, c, count);
    weigh_quadrants(&q, c, count);
    mix_candidates(c, count);
    count += MIXTURES;
    if (finding.prospect == INTER_OR_INTRA)
        add_intra_option(frame, place, &q, c, count++, sweep);
    count_headers(c, count);
    int best = key_index(pick_option(&q, c, count, sweep == 0 ? FIRST_DEPENDANT_SHARE : 64));
    if (WARP_LANE == 0) {
        macroblock->motion = c->options[best / 2];
        macroblock->expects_residual = best % 2;
    }
}

/* At 1080p a step has about two blocks of threads for each multiprocessor. If the next one started
 * early, its blocks would crowd into those that came free first, and it would take a quarter
 * longer.
 */
H264_KERNEL_STARTING(h264_choose, 3, NEXT_STARTS_AFTER)
