/* The curves of a store as they were at one moment. A view copies no samples and needs no lock, so
 * a slow reader never holds up the program that adds to them. */
#pragma once

#include "data/curves/summary.h"

enum { SAMPLES_PER_SUMMARY = 64 };

/* Samples that lie together in memory. Each whole group of SAMPLES_PER_SUMMARY has a summary. */
struct sample_span {
    const struct sample *samples;
    const struct summary *summaries;
    int count;
};

struct curve_view {
    char name[CURVE_NAME_SIZE];
    bool is_array;
    uint64_t array_version; /* of an array's: another with each array */
    struct summary whole;
    struct sample_span *spans; /* in the order in which the samples came. None is empty */
    int span_count;
};

struct curves_view {
    struct curve_view *curves; /* in the order of their first samples */
    int count;
    uint64_t version; /* changes with anything */
    /* While this stays, each curve keeps its index and its samples, and only gains more. An array's
     * curve is the exception: its samples may be others at any new version. */
    uint64_t list_version;
    /* Private. */
    struct curve **held;
    int held_count;
};

struct curves_view curves_view(struct curves *curves);

/* Without the linked ones. */
struct curves_view curves_view_own(struct curves *curves);

/* Leaves it zeroed, and accepts a zeroed one. */
void curves_view_release(struct curves_view *view);

/* Reads one curve's samples in order. */
struct curve_cursor {
    const struct curve_view *curve;
    int span, offset;
};

/* A cursor at the sample with that index, or at the end. */
struct curve_cursor curve_seek(const struct curve_view *curve, int64_t index);

/* NULL at the end. */
const struct sample *curve_peek(const struct curve_cursor *cursor);
const struct sample *curve_next(struct curve_cursor *cursor);
