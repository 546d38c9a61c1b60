/* The deblocking filter across one edge, for one line of samples (8.7.2). */
#pragma once

#include "kernels/h264/frame.h"
#include "kernels/h264/tuning.h"

enum { FIRST_FILTERED_QP = 16 };

// clang-format off
/* Tables 8-16 and 8-17, from FIRST_FILTERED_QP. */
CONSTANT_TABLE unsigned char filter_alphas[] = {
     4,  4,  5,  6,  7,  8,  9, 10, 12,  13,  15,  17,  20,  22,  25,  28,  32,  36,
    40, 45, 50, 56, 63, 71, 80, 90, 101, 113, 127, 144, 162, 182, 203, 226, 255, 255};
CONSTANT_TABLE unsigned char filter_betas[] = {
     2,  2,  2,  3,  3,  3,  3,  4,  4,  4,  6,  6,  7,  7,  8,  8,  9,  9,
    10, 10, 11, 11, 12, 12, 13, 13, 14, 14, 15, 15, 16, 16, 17, 17, 18, 18};
CONSTANT_TABLE unsigned char filter_clips[3][36] = {
    {0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 4, 4,
     5, 6, 6, 7, 8, 9, 10, 11, 13},
    {0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 4, 5, 5, 6,
     7, 8, 8, 10, 11, 12, 13, 15, 17},
    {0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 4, 4, 5, 6, 6, 7, 8, 9,
     10, 11, 13, 14, 16, 18, 20, 23, 25}};
// clang-format on

struct thresholds {
    int alpha, beta;
    unsigned clips; /* a byte for each strength below STRONG */
};

INLINE struct thresholds thresholds_of(int qp)
{
    int row = qp - FIRST_FILTERED_QP;
    struct thresholds thresholds = {
        filter_alphas[row], filter_betas[int_min(row + BETA_OFFSET, sizeof filter_betas - 1)],
        word_of(0, filter_clips[0][row], filter_clips[1][row], filter_clips[2][row])};
    return thresholds;
}

/* `near` is the sample at the edge on the side to filter, and `outward` is 1 or -1. `far0` and
 * `far1` are the first two on the other side, unfiltered. */
INLINE void filter_side_strongly(int *near, int outward, int far0, int far1, bool is_flat)
{
    int s0 = near[0], s1 = near[outward], s2 = near[2 * outward], s3 = near[3 * outward];
    if (is_flat) {
        near[0] = (s2 + 2 * s1 + 2 * s0 + 2 * far0 + far1 + 4) >> 3;
        near[outward] = (s2 + s1 + s0 + far0 + 2) >> 2;
        near[2 * outward] = (2 * s3 + 3 * s2 + s1 + s0 + far0 + 4) >> 3;
    } else {
        near[0] = (2 * s1 + s0 + far1 + 2) >> 2;
    }
}

INLINE int clip_to(int value, int limit)
{
    return int_min(int_max(value, -limit), limit);
}

/* The edge lies before q[0], and there are four samples on each side. Only an edge of a macroblock
 * can be STRONG. */
INLINE void filter_edge(int *q, int strength, struct thresholds thresholds, bool is_chroma,
                        bool may_be_strong)
{
    int alpha = thresholds.alpha, beta = thresholds.beta;
    int p0 = q[-1], p1 = q[-2], p2 = q[-3], q0 = q[0], q1 = q[1], q2 = q[2];
    if (strength == 0 || int_abs(p0 - q0) >= alpha || int_abs(p1 - p0) >= beta ||
        int_abs(q1 - q0) >= beta)
        return;
    bool is_p_flat = !is_chroma && int_abs(p2 - p0) < beta;
    bool is_q_flat = !is_chroma && int_abs(q2 - q0) < beta;
    if (may_be_strong && strength == STRONG) {
        bool is_small_step = int_abs(p0 - q0) < (alpha >> 2) + 2;
        filter_side_strongly(q - 1, -1, q0, q1, is_p_flat && is_small_step);
        filter_side_strongly(q, 1, p0, p1, is_q_flat && is_small_step);
        return;
    }
    int clip = word_sample(thresholds.clips, strength), mean = (p0 + q0 + 1) >> 1;
    int delta =
        clip_to((4 * (q0 - p0) + p1 - q1 + 4) >> 3, clip + is_chroma + is_p_flat + is_q_flat);
    q[-1] = clamp_sample(p0 + delta);
    q[0] = clamp_sample(q0 - delta);
    q[-2] += is_p_flat ? clip_to((p2 + mean - 2 * p1) >> 1, clip) : 0;
    q[1] += is_q_flat ? clip_to((q2 + mean - 2 * q1) >> 1, clip) : 0;
}
