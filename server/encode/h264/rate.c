#include "encode/h264/rate.h"

#include "base/memory.h"

enum {
    MOST_OVERSHOOT = 2, /* times the budget. The model is seldom off by half */
    QPS_TO_HALVE = 6,
    KEY_FRAME_QP_OFFSET = 3,
    /* The scene has changed if the QP rises by this much, and this part of the picture is intra. */
    CUT_QP_RISE = 8,
    CUT_INTRA_DIVISOR = 4,
    /* Below these, a picture says too little about the next. */
    LEAST_TELLING_BITS = 2000,
    LEAST_TELLING_MACROBLOCKS = 16,
};

#define LEARNING_RATE 0.5

/* Every later picture inherits from a key frame, so it is worth a lower QP. */
static int fixed_qp(const struct h264_job *job, bool is_key)
{
    return MAX(job->qp - (is_key ? KEY_FRAME_QP_OFFSET : 0), H264_LEAST_QP);
}

/* The search needs a QP before the survey has found one. A photo takes a bit a pixel at QP 28. */
static int guess_key_qp(const struct h264_job *job, int macroblocks)
{
    double bits_per_pixel = MAX(job->bits, 1) / (256.0 * macroblocks);
    return clamp_int((int)(28 - QPS_TO_HALVE * log2(bits_per_pixel)), H264_LEAST_QP, H264_MOST_QP);
}

struct h264_budget h264_rate_plan(const struct h264_rate *rate, const struct h264_job *job,
                                  const struct h264_frame *frame)
{
    if (job->qp) {
        int qp = fixed_qp(job, frame->is_key);
        return (struct h264_budget){.least_qp = qp, .most_qp = qp, .last_qp = qp};
    }
    return (struct h264_budget){
        .bits = job->bits,
        .least_qp = H264_LEAST_QP,
        .most_qp = H264_MOST_QP,
        .last_qp = frame->is_key ? guess_key_qp(job, macroblock_count(frame)) : rate->last_qp,
        .inter_weight = (int)(256 * rate->inter_weight),
        .side_bits = (int)(16 * rate->side_bits),
    };
}

bool h264_rate_finds_cut(const struct h264_frame *frame)
{
    const struct h264_report *report = frame->host_report;
    /* The picture after a key frame has a higher QP in any case. */
    return frame->number > 1 && report->qp >= frame->budget.last_qp + CUT_QP_RISE &&
           (int)report->intra_count > macroblock_count(frame) / CUT_INTRA_DIVISOR;
}

bool h264_rate_rejects(struct h264_budget *budget, const struct h264_report *report,
                       unsigned capacity)
{
    bool is_fixed = budget->least_qp == budget->most_qp;
    double excess = is_fixed ? 0 : 8.0 * report->size / MAX(budget->bits, LEAST_TELLING_BITS);
    if (report->qp == H264_MOST_QP || (excess < MOST_OVERSHOOT && report->size <= capacity))
        return false;
    int rise = (int)(QPS_TO_HALVE * log2(MAX(excess, 1.3)));
    budget->least_qp = MIN(report->qp + rise, H264_MOST_QP);
    budget->most_qp = MAX(budget->most_qp, budget->least_qp);
    return true;
}

void h264_rate_learn(struct h264_rate *rate, const struct h264_report *report)
{
    rate->last_qp = report->qp;
    if (report->intra_count > report->moving_count / 4)
        return;
    double taken = report->residual_bits + LEAST_TELLING_BITS;
    double miss = taken / (report->expected_residual_bits + LEAST_TELLING_BITS);
    rate->inter_weight = clamp_float(rate->inter_weight * pow(miss, LEARNING_RATE), 0.25f, 4);
    if (report->moving_count >= LEAST_TELLING_MACROBLOCKS)
        rate->side_bits = (8.0 * report->size - report->residual_bits) / report->moving_count;
    rate->side_bits = MIN(rate->side_bits, 100);
}
