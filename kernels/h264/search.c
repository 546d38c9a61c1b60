/* Finds the vectors that predict a macroblock best, as a whole and by quadrants, and judges whether
 * intra may be better. What the neighbours choose is not known yet: that is left to choose.c.
 *
 * The search starts from the best of the coarse vectors and the last picture's, tries the whole
 * samples around that, and then walks downhill in half and quarter samples. */
#include "kernels/h264/guess_intra.h"
#include "kernels/h264/quantiser.h"
#include "kernels/h264/reference.h"

enum {
    STARTS = 8,
    WINDOW_WIDTH = 6,
    WINDOW_HEIGHT = 5,
    MOST_QUARTER_STEPS = 2,
    WHOLE = 4, /* follows the quadrants, as a part of the macroblock */
};

struct __attribute__((aligned(16))) search {
    unsigned char source[16 * 16];
    struct motion trials[STARTS];
    int satds[STARTS][16];
    int best[WHOLE + 1], costs[WHOLE + 1];
    int anchor; /* vectors are charged for their distance from this */
    int lambda;
};

/* Keeps the best for each quadrant, and for the whole from the first `whole_count` trials, which
 * have one vector each. */
INLINE void try_trials(const struct h264_frame *frame, struct place place, struct search *s,
                       int count, int whole_count)
{
    warp_sync();
    WARP_FOR (lane, 0, 32) {
        int block = lane % 16;
        struct block source =
            block_load(s->source + 64 * block_row(block) + 4 * block_column(block), 16);
        for (int i = lane / 16; i < count; i += 2)
            s->satds[i][block] = block_satd(
                source, predict_luma(frame, place, block, s->trials[i].vectors[block / 4]));
    }
    warp_sync();
    unsigned best_whole = NO_KEY;
    WARP_FOR (i, 0, 4 * count) {
        int *satds = s->satds[i / 4] + 4 * (i % 4);
        int bits = vector_bits(s->trials[i / 4].vectors[i % 4], s->anchor);
        satds[0] += satds[1] + satds[2] + satds[3];
        satds[1] = satd_of_bits(s->lambda, bits);
    }
    warp_sync();
    WARP_FOR (i, 0, whole_count) {
        const int *satds = s->satds[i];
        best_whole =
            lesser_key(best_whole, satds[0] + satds[4] + satds[8] + satds[12] + satds[1], i);
    }
    best_whole = warp_least(best_whole);
    WARP_FOR (part, 0, WHOLE + 1) {
        unsigned key = part == WHOLE ? best_whole : NO_KEY;
        for (int i = 0; i < count && part < WHOLE; i++)
            key = lesser_key(key, s->satds[i][4 * part] + s->satds[i][4 * part + 1], i);
        if (key_cost(key) < s->costs[part]) {
            s->costs[part] = key_cost(key);
            s->best[part] = s->trials[key_index(key)].vectors[part % 4];
        }
    }
    warp_sync();
}

INLINE int start_vector(const struct h264_frame *frame, struct place place, int i)
{
    if (i < 3) { /* the last picture's, here and two macroblocks off */
        int x = clamp_int(place.x + (i == 1 ? 2 : i == 2 ? -2 : 0), 0, frame->columns - 1);
        int y = clamp_int(place.y + (i == 1 ? 1 : i == 2 ? -1 : 0), 0, frame->rows - 1);
        return frame->last_macroblocks[y * frame->columns + x].finding.whole;
    }
    if (i == 3)
        return 0;
    int across = coarse_count(frame->columns, 1), down = coarse_count(frame->rows, 1);
    int x = clamp_int(((place.x - 1) >> 1) + (i & 1), 0, across - 1);
    int y = clamp_int(((place.y - 1) >> 1) + (i >> 1 & 1), 0, down - 1);
    return frame->coarse_matches[1][y * across + x].vector;
}

INLINE void try_starts(const struct h264_frame *frame, struct place place, struct search *s)
{
    WARP_FOR (i, 0, STARTS)
        s->satds[0][i] = start_vector(frame, place, i);
    warp_sync();
    unsigned distinct = 0;
    WARP_FOR (i, 0, STARTS) {
        bool is_new = true;
        for (int earlier = 0; earlier < i; earlier++)
            is_new &= s->satds[0][earlier] != s->satds[0][i];
        distinct |= (unsigned)is_new << i;
    }
    distinct = warp_sum(distinct);
    WARP_FOR (i, 0, STARTS)
        if (distinct >> i & 1)
            s->trials[count_bits(distinct & ((1u << i) - 1))] = motion_of(s->satds[0][i]);
    try_trials(frame, place, s, count_bits(distinct), count_bits(distinct));
}

INLINE int window_vector(int centre, int i)
{
    return vector_moved(centre, 4 * (i % WINDOW_WIDTH - WINDOW_WIDTH / 2),
                        4 * (i / WINDOW_WIDTH - WINDOW_HEIGHT / 2));
}

/* By plain differences, a place to a lane. */
INLINE void try_whole_samples(const struct h264_frame *frame, struct place place, struct search *s)
{
    int centre =
        vector_of((vector_x(s->best[WHOLE]) + 2) & ~3, (vector_y(s->best[WHOLE]) + 2) & ~3);
    unsigned keys[WHOLE + 1] = {NO_KEY, NO_KEY, NO_KEY, NO_KEY, NO_KEY};
    WARP_FOR (i, 0, WINDOW_WIDTH * WINDOW_HEIGHT) {
        int vector = window_vector(centre, i);
        int x = clamp_int(16 * place.x + vector_x(vector) / 4, -16, 16 * frame->columns - 4);
        int y = clamp_int(16 * place.y + vector_y(vector) / 4, -16, 16 * frame->rows);
        int offset = reference_luma_offset(frame, 2 * x, 2 * y), sads[4] = {0};
        UNROLLED_BLOCK
        for (int row = 0; row < 16; row++)
            UNROLLED
        for (int half = 0; half < 2; half++)
            sads[row / 8 * 2 + half] =
                add_sad_of_8(sads[row / 8 * 2 + half], s->source + 16 * row + 8 * half,
                             frame->reference + row * reference_pitch(frame) + 8 * half, offset);
        int penalty = satd_of_bits(s->lambda, vector_bits(vector, centre));
        UNROLLED
        for (int part = 0; part < WHOLE; part++)
            keys[part] = lesser_key(keys[part], sads[part] + penalty, i);
        keys[WHOLE] = lesser_key(keys[WHOLE], sads[0] + sads[1] + sads[2] + sads[3] + penalty, i);
    }
    struct motion quadrants;
    UNROLLED
    for (int part = 0; part < WHOLE; part++)
        quadrants.vectors[part] = window_vector(centre, key_index(warp_least(keys[part])));
    int whole = window_vector(centre, key_index(warp_least(keys[WHOLE])));
    if (WARP_LANE == 0)
        s->trials[0] = motion_of(whole), s->trials[1] = quadrants;
    try_trials(frame, place, s, 2, 1);
}

/* Tries the four vectors at `distance` from the best. Returns whether one was better. */
INLINE bool try_diamond(const struct h264_frame *frame, struct place place, struct search *s,
                        int distance)
{
    int before = s->costs[WHOLE];
    WARP_FOR (i, 0, 4) {
        int move = i & 1 ? distance : -distance;
        s->trials[i] = motion_of(vector_moved(s->best[WHOLE], i & 2 ? 0 : move, i & 2 ? move : 0));
    }
    try_trials(frame, place, s, 4, 4);
    return s->costs[WHOLE] != before;
}

/* A start with a fraction that no whole sample has beaten is near the best already. */
INLINE void descend(const struct h264_frame *frame, struct place place, struct search *s)
{
    if ((vector_x(s->best[WHOLE]) | vector_y(s->best[WHOLE])) % 4 == 0)
        try_diamond(frame, place, s, 2);
    for (int i = 0; i < MOST_QUARTER_STEPS; i++)
        if (!try_diamond(frame, place, s, 1))
            break;
}

INLINE void begin_search(const struct h264_frame *frame, struct place place, struct search *s)
{
    const unsigned char *source = frame->source + plane_offset(frame, PLANE_LUMA, place);
    WARP_FOR (i, 0, 64)
        ((unsigned *)s->source)[i] =
            word_load_aligned(source + i / 4 * plane_pitch(frame, PLANE_LUMA) + 4 * (i % 4));
    WARP_FOR (part, 0, WHOLE + 1)
        s->costs[part] = KEY_MOST_COST;
    if (WARP_LANE == 0) {
        s->anchor = frame->last_macroblocks[place.index].finding.whole;
        s->lambda = satd_lambda(frame->budget.last_qp);
    }
}

INLINE enum prospect judge_intra(const struct h264_frame *frame, struct place place,
                                 struct intra_guessing *guessing, int inter_cost, int lambda)
{
    int margin = satd_of_bits(lambda, INTRA_BITS);
    if (inter_cost <= margin)
        return SURELY_INTER;
    int satd = guess_4x4_satd(frame, place);
    if (satd * INTRA_SHARE / 64 >= inter_cost)
        return SURELY_INTER;
    int cost = guess_intra_type(frame, place, guessing, satd, lambda);
    if ((place.x + place.y) % CHAIN_LENGTH == 0)
        margin += satd_of_bits(lambda, 2 * CHAIN_BITS);
    return cost * SURE_INTRA_SHARE / 64 + margin < inter_cost ? SURELY_INTRA : INTER_OR_INTRA;
}

INLINE int lambda_share(int bits)
{
    return LEAST_LAMBDA_SHARE + (MOST_LAMBDA_SHARE - LEAST_LAMBDA_SHARE) *
                                    int_min(bits, MOST_LAMBDA_BITS) / MOST_LAMBDA_BITS;
}

/* `bits` is what the SATD of its best prediction is worth. */
INLINE void record(const struct h264_frame *frame, struct place place, int whole,
                   struct motion quadrants, enum prospect prospect, int bits)
{
    if (WARP_LANE != 0)
        return;
    struct macroblock *macroblock = &frame->macroblocks[place.index];
    struct finding finding = {quadrants, whole, (unsigned char)prospect,
                              (unsigned char)lambda_share(bits)};
    macroblock->finding = finding;
    macroblock->motion = motion_of(prospect == SURELY_INTRA ? NO_VECTOR : whole);
    macroblock->expects_residual = bits > EXPECTED_RESIDUAL_BITS;
}

INLINE void h264_search(const struct h264_frame *frame, NO_STEP, int index)
{
    if (index >= macroblock_count(frame))
        return;
    struct place place = place_of(frame, index);
    WARP_SHARED(struct intra_guessing, guessing);
    if (frame->is_key || frame->macroblocks[index].is_unchanged) {
        if (frame->is_key)
            guess_intra_type(frame, place, guessing, guess_4x4_satd(frame, place),
                             satd_lambda(frame->budget.last_qp));
        record(frame, place, 0, motion_of(0), frame->is_key ? SURELY_INTRA : UNCHANGED, 0);
        return;
    }
    WARP_SHARED(struct search, s);
    begin_search(frame, place, s);
    try_starts(frame, place, s);
    try_whole_samples(frame, place, s);
    int lambda = s->lambda;
    if (s->costs[WHOLE] > satd_of_bits(lambda, DESCENT_BITS))
        descend(frame, place, s);
    struct motion quadrants = {{s->best[0], s->best[1], s->best[2], s->best[3]}};
    int cost = int_min(s->costs[WHOLE], s->costs[0] + s->costs[1] + s->costs[2] + s->costs[3] +
                                            satd_of_bits(lambda, 64));
    record(frame, place, s->best[WHOLE], quadrants,
           judge_intra(frame, place, guessing, cost, lambda), bits_of_satd(lambda, cost));
}

H264_KERNEL(h264_search, 4)
