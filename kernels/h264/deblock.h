/* The deblocking filter (8.7), for all macroblocks at once.
 *
 * The standard filters one macroblock after another, vertical edges and then horizontal ones, and
 * each edge reads what the one before it wrote. But that chain has a weak link. Along a line of 16
 * samples, what the edge at 8 makes of sample 9 depends only on samples that no earlier edge has
 * changed. So the line's tail, from sample 9, can be filtered before its head:
 *
 *     the head: edges 0, 4 and 8              the tail: sample 9, and edge 12
 *     -3 -2 -1 | 0 1 2 3 | 4 5 6 7 | 8        9 10 11 | 12 13
 *
 * The head needs the tail of the macroblock before it, and samples 9 and 10 as they were. In the
 * order of `steps` below, every filter then reads just what it reads in the standard's order.
 * Chroma's two edges share no sample: its head is edge 0, and its tail starts at sample 2. */
#pragma once

#include "kernels/h264/edge_filter.h"
#include "kernels/h264/quantiser.h"

enum { HEAD = 1, TAIL = 2, BOTH = 3 };

struct step {
    unsigned char lines; /* ROWS or COLUMNS */
    unsigned char part;  /* of each line */
    unsigned char which; /* the lines that lie in the head of the other direction, or in its tail */
};

/* A tail reads nothing that another macroblock wrote in the step before, so it shares that launch.
 */
CONSTANT_TABLE struct step steps[H264_DEBLOCK_LAUNCHES][2] = {
    {{ROWS, TAIL, BOTH}, {COLUMNS, TAIL, TAIL}}, {{ROWS, HEAD, TAIL}},    {{COLUMNS, HEAD, TAIL}},
    {{ROWS, HEAD, HEAD}, {COLUMNS, TAIL, HEAD}}, {{COLUMNS, HEAD, HEAD}},
};

/* One line of a macroblock. */
struct line {
    unsigned char *first;
    int stride;
    struct thresholds thresholds;
    unsigned strengths;
    unsigned short *saved;
};

/* The range is a constant, and `samples` is indexed as the line is. A row is read in whole words.
 */
INLINE void load_line(const struct line *line, int *samples, int first, int end)
{
    if (line->stride == 1) {
        UNROLLED_BLOCK
        for (int i = first & ~3; i < ((end + 3) & ~3); i++)
            samples[i] = word_sample(word_load_aligned(line->first + (i & ~3)), i & 3);
    } else {
        UNROLLED_BLOCK
        for (int i = first; i < end; i++)
            samples[i] = line->first[i * line->stride];
    }
}

/* A row is written in whole words too, since no two lines of one step share one. The exception is a
 * word of which the range has a single sample: the rest of it may be another line's. */
INLINE void store_line(const struct line *line, const int *samples, int first, int end)
{
    if (line->stride == 1) {
        UNROLLED
        for (int i = first & ~3; i < end; i += 4) {
            int from = int_max(i, first), to = int_min(i + 4, end);
            if (to - from == 1)
                line->first[from] = samples[from];
            else
                *(unsigned *)(line->first + i) =
                    word_of(samples[i], samples[i + 1], samples[i + 2], samples[i + 3]);
        }
    } else {
        UNROLLED_BLOCK
        for (int i = first; i < end; i++)
            line->first[i * line->stride] = samples[i];
    }
}

INLINE void filter_luma_tail(const struct line *line)
{
    if (line->strengths >> 16 == 0)
        return;
    int samples[16] = {0};
    load_line(line, samples, 6, 15);
    int kept = samples[8]; /* it is the head's */
    *line->saved = samples[9] | samples[10] << 8;
    filter_edge(samples + 8, word_sample(line->strengths, 2), line->thresholds, false, false);
    filter_edge(samples + 12, word_sample(line->strengths, 3), line->thresholds, false, false);
    samples[8] = kept;
    store_line(line, samples, 9, 14);
}

INLINE void filter_luma_head(const struct line *line)
{
    if (line->strengths << 8 == 0)
        return;
    int memory[4 + 12] = {0}, *samples = memory + 4;
    bool filters_border = word_sample(line->strengths, 0);
    if (filters_border)
        load_line(line, samples, -4, 0);
    load_line(line, samples, 0, 9);
    samples[9] = *line->saved & 255, samples[10] = *line->saved >> 8;
    UNROLLED
    for (int edge = 0; edge < 3; edge++)
        filter_edge(samples + 4 * edge, word_sample(line->strengths, edge), line->thresholds, false,
                    edge == 0);
    if (filters_border)
        store_line(line, samples, -3, 0);
    store_line(line, samples, 0, 9);
}

INLINE void filter_chroma(struct line line, int part)
{
    int memory[8] = {0}, *samples = memory + 4;
    int strength = word_sample(line.strengths, part == HEAD ? 0 : 2);
    if (strength == 0)
        return;
    line.first += part == HEAD ? 0 : 4 * line.stride;
    load_line(&line, samples, -2, 2);
    filter_edge(samples, strength, line.thresholds, true, true);
    store_line(&line, samples, -1, 1);
}

/* Chroma has 8 lines of Cb and then 8 of Cr. */
INLINE void filter_line(const struct h264_frame *frame, struct step step,
                        struct thresholds thresholds, int index, bool is_chroma, int i)
{
    int plane = is_chroma ? PLANE_CB + i / 8 : PLANE_LUMA, at = is_chroma ? i % 8 : i;
    if (!(step.which & (at >= (is_chroma ? 2 : 9) ? TAIL : HEAD)))
        return;
    struct edges *edges = &frame->edges[index];
    int pitch = plane_pitch(frame, plane);
    struct line line = {frame->decoded + plane_offset(frame, plane, place_of(frame, index)) +
                            at * (step.lines == ROWS ? pitch : 1),
                        step.lines == ROWS ? 1 : pitch, thresholds,
                        edges->strengths[step.lines][is_chroma ? at / 2 : at / 4],
                        &edges->saved[step.lines][at]};
    if (is_chroma)
        filter_chroma(line, step.part);
    else if (step.part == TAIL)
        filter_luma_tail(&line);
    else
        filter_luma_head(&line);
}

/* An item is the luma or the chroma of two macroblocks, so that its lanes all take one path. */
INLINE void deblock(const struct h264_frame *frame, int launch, int item)
{
    if (!frame->owes_reference || frame->last_qp < FIRST_FILTERED_QP)
        return;
    bool is_chroma = item % 2;
    struct thresholds thresholds = thresholds_of(plane_qp(frame->last_qp, is_chroma));
    UNROLLED_BY(1)
    for (int i = 0; i < 2 && steps[launch][i].part; i++) {
        WARP_FOR (lane, 0, 32) {
            int index = item - is_chroma + lane / 16;
            if (index < macroblock_count(frame))
                filter_line(frame, steps[launch][i], thresholds, index, is_chroma, lane % 16);
        }
        warp_sync();
    }
}
