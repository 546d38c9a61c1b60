/* The host's half of rate control. kernels/h264/budget.c picks each picture's QP from a model of
 * its bits, and this corrects the model by what the pictures really took. */
#pragma once

#include "encode/h264/encoder.h"
#include "kernels/h264/frame.h"

struct h264_rate {
    int last_qp;
    double inter_weight, side_bits; /* as in struct h264_budget, but in plain units */
};

#define H264_RATE_INITIALIZER ((struct h264_rate){30, 1, 6})

struct h264_budget h264_rate_plan(const struct h264_rate *rate, const struct h264_job *job,
                                  const struct h264_frame *frame);

/* Whether the P picture that has just been coded shows a new scene. A key frame takes fewer bits
 * for that, since it need not avoid chains of intra macroblocks. */
bool h264_rate_finds_cut(const struct h264_frame *frame);

/* Whether a picture took so much more than it might that it should be coded again. If so, raises
 * the budget's least QP. `capacity` is the most bytes that a picture can have. */
bool h264_rate_rejects(struct h264_budget *budget, const struct h264_report *report,
                       unsigned capacity);

void h264_rate_learn(struct h264_rate *rate, const struct h264_report *report);
