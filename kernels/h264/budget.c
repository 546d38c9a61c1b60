/* Picks the picture's QP from its own residual, so that a cut or a key frame is as well judged as
 * any other picture. Bits grow with the number of levels that are not 0. So a survey of some of the
 * macroblocks counts coefficients by the highest QP that they survive, which gives the bits at
 * every QP at once. The host corrects the model from one picture to the next. */
#include "kernels/h264/guess_intra.h"
#include "kernels/h264/quantiser.h"
#include "kernels/h264/reference.h"

enum {
    LEAST_SURVEYED_QP = 10,
    LEAST_SURVIVING = 52, /* the magnitude below which a level is mostly dropped */
    BITS_OF_A_LEVEL = 6,
    STEPS_TO_A_BIT = 3,   /* a level takes two more bits each time that it doubles */
    INTRA_SIDE_BITS = 12, /* of a macroblock with no levels */
    INTRA_WEIGHT = 320,   /* as budget.inter_weight. It includes the modes that come with detail */
    WEIGHT_UNIT = 16,     /* in which weights are summed, so that the sums fit */
};

struct survey {
    unsigned survivors[H264_QP_COUNT];
};

/* `magnitude` is at the least surveyed QP. Returns 0 if it does not survive that. */
INLINE int highest_qp(int magnitude)
{
    unsigned ratio =
        (unsigned)magnitude * STEP / LEAST_SURVIVING; /* to the least that survives, in 64ths */
    unsigned octave = highest_bit(ratio | STEP), fraction = (ratio << 6 >> octave) - 64;
    return ratio < STEP ? 0 : LEAST_SURVEYED_QP + 6 * (octave - 6) + (fraction + 3) / 11;
}

INLINE void survey_block(const struct h264_frame *frame, struct place place, int block,
                         struct survey *survey)
{
    const struct macroblock *macroblock = &frame->macroblocks[place.index];
    struct quantiser q = quantiser_of(LEAST_SURVEYED_QP, false, false);
    int ceiling = macroblock->is_unchanged
                      ? frame->last_macroblocks[place.index].coded_qp - H264_REFINEMENT
                      : H264_QP_COUNT - 1;
    if (ceiling < LEAST_SURVEYED_QP)
        return;
    int coefficients[16];
    block_transform(source_block(frame, place, block),
                    !is_intra(macroblock) ? predict_block(frame, place, block, &macroblock->motion)
                                          : guess_intra(frame, place, block).prediction,
                    CORE_TRANSFORM, coefficients);
    UNROLLED_BLOCK
    for (int i = 0; i < 16; i++) {
        int qp = highest_qp(magnitude_of(&q, coefficients[i], i));
        if (block >= CHROMA_BLOCK && qp > 33) /* chroma's QP lags from here */
            qp += 2 * (qp - 33);
        if (qp)
            atomic_add(&survey->survivors[int_min(qp, ceiling)], 1);
    }
}

INLINE void h264_survey(const struct h264_frame *frame, NO_STEP, int item)
{
    int stride = survey_stride(frame);
    int index = item * stride + (item * 0x9e3779b9u >> 16) % stride;
    if (index >= macroblock_count(frame) || frame->budget.least_qp == frame->budget.most_qp)
        return;
    WARP_SHARED(struct survey, survey);
    WARP_FOR (qp, 0, H264_QP_COUNT)
        survey->survivors[qp] = 0;
    warp_sync();
    WARP_FOR (block, 0, SAMPLE_BLOCKS)
        survey_block(frame, place_of(frame, index), block, survey);
    warp_sync();
    const struct macroblock *macroblock = &frame->macroblocks[index];
    bool is_inter = !is_intra(macroblock);
    int weight = (is_inter ? frame->budget.inter_weight : INTRA_WEIGHT) / WEIGHT_UNIT;
    WARP_FOR (qp, 0, H264_QP_COUNT)
        if (survey->survivors[qp])
            atomic_add(&frame->tally->survivors[macroblock->is_unchanged][qp],
                       survey->survivors[qp] * weight);
    struct h264_report *report = &frame->tally->report;
    if (WARP_LANE == 0 && !macroblock->is_unchanged)
        atomic_add(is_inter ? &report->moving_count : &report->intra_count, stride);
}

H264_KERNEL(h264_survey, 3)

INLINE int expected_residual_bits(const struct h264_frame *frame, int qp, bool of_unchanged)
{
    long long sum = 0;
    UNROLLED /* over all, so that the loads do not wait for each other */
    for (int highest = LEAST_SURVEYED_QP; highest < H264_QP_COUNT; highest++)
        sum += (long long)frame->tally->survivors[of_unchanged][highest] *
               (unsigned)(highest < qp ? 0 : BITS_OF_A_LEVEL * STEPS_TO_A_BIT + highest - qp);
    return (int)(sum * survey_stride(frame) * WEIGHT_UNIT / (256 * STEPS_TO_A_BIT));
}

/* Side bits halve for each 12 that the QP rises. */
INLINE int expected_side_bits(const struct h264_frame *frame, int qp)
{
    const struct h264_report *report = &frame->tally->report;
    int change = clamp_int(frame->budget.last_qp - qp, -24, 12);
    long long moving = (long long)report->moving_count * frame->budget.side_bits;
    return (int)(moving * step_size(24 + change / 2) / step_size(24) / 16) +
           report->intra_count * INTRA_SIDE_BITS;
}

/* The share of the budget, in 64ths, that a picture may be expected to take at this QP. A QP that
 * jumps about wastes bits, so the last one gets some slack, and a lower one must earn its place. */
INLINE int allowed_share(const struct h264_frame *frame, int qp)
{
    int change = qp - frame->budget.last_qp;
    return frame->is_key ? 64
           : change >= 0 ? int_max(72 - 3 * change, 64)
                         : int_max(68 + 8 * change, 40);
}

/* What has not changed is improved with the bits that are left, and may claim this share of them.
 * The QP stays this near to that of its worst part, so that the picture sharpens evenly. */
enum { REFINING_DIVISOR = 4, MOST_REFINING_STEP = 4 };

INLINE int least_refining_qp(const struct h264_frame *frame)
{
    int worst = 0;
    WARP_FOR (qp, 0, H264_QP_COUNT)
        worst = frame->tally->survivors[true][qp] ? qp : worst;
    return H264_QP_COUNT - (int)warp_least(H264_QP_COUNT - worst) - MOST_REFINING_STEP;
}

INLINE void h264_pick_qp(const struct h264_frame *frame, NO_STEP, int item)
{
    if (item > 0)
        return;
    const struct h264_budget *budget = &frame->budget;
    int least = int_max(budget->least_qp, least_refining_qp(frame)), qp = budget->most_qp;
    int reserve = budget->bits / REFINING_DIVISOR;
    WARP_FOR (tried, least, budget->most_qp) {
        long long bits = expected_residual_bits(frame, tried, false) +
                         expected_side_bits(frame, tried) +
                         int_min(expected_residual_bits(frame, tried, true), reserve);
        if (64 * bits <= (long long)budget->bits * allowed_share(frame, tried))
            qp = int_min(qp, tried);
    }
    qp = warp_least(qp);
    if (WARP_LANE != 0)
        return;
    int changed = expected_residual_bits(frame, qp, false);
    int unchanged = expected_residual_bits(frame, qp, true);
    int left = budget->bits - changed - expected_side_bits(frame, qp);
    int spent = int_min(int_max(left, reserve), unchanged);
    frame->tally->refined_share = (unsigned)(255LL * (spent + 1) / (unchanged + 1)) + 1;
    frame->tally->report.qp = qp;
    frame->tally->report.expected_residual_bits = changed + spent;
}

H264_KERNEL(h264_pick_qp, 1)
