/* Full search between the shrunk sources, for blocks of 8x8 of their samples. Step 0 reaches 256
 * samples each way at 1/16 of the size, with a warp for each of four windows. Step 1 reaches 32 at
 * 1/4 of the size, both around no motion and around the best that step 0 found. */
#pragma once

#include "kernels/h264/vector.h"

enum {
    SIDE = H264_COARSE_SIDE,
    REACH = 8,
    PLACES = 4 * REACH * REACH, /* in one window */
    WINDOW = SIDE + 2 * REACH,
};

struct __attribute__((aligned(4))) windows {
    unsigned char block[SIDE * SIDE];
    unsigned char window[WINDOW * WINDOW + 4];
};

INLINE void load_square(unsigned char *to, int side, const struct h264_frame *frame,
                        const unsigned char *source, int plane, int left, int top)
{
    const unsigned char *from = source + plane_start(frame, plane);
    int width = plane_pitch(frame, plane), height = plane_side(plane) * frame->rows;
    UNROLLED_BY(6)
    WARP_FOR (i, 0, side * side)
        to[i] = from[clamp_int(top + i / side, 0, height - 1) * width +
                     clamp_int(left + i % side, 0, width - 1)];
}

/* In samples of the shrunk picture. */
INLINE int window_centre(int step, int window, int parent)
{
    if (step == 0)
        return vector_of(window & 1 ? REACH : -REACH, window & 2 ? REACH : -REACH);
    return window ? vector_of(vector_x(parent) / 16, vector_y(parent) / 16) : 0;
}

INLINE int place_in_window(int centre, int i)
{
    return vector_of(vector_x(centre) + i % (2 * REACH) - REACH,
                     vector_y(centre) + i / (2 * REACH) - REACH);
}

/* A lane takes half a column of places, which share most of their loads. */
INLINE unsigned search_window(const struct windows *w, int centre, int window, unsigned best)
{
    WARP_FOR (lane, 0, 32) {
        int column = lane % (2 * REACH), top = lane / (2 * REACH) * REACH;
        const unsigned char *rows = w->window + top * WINDOW;
        UNROLLED
        for (int down = 0; down < REACH; down++) {
            int i = (top + down) * 2 * REACH + column, vector = place_in_window(centre, i);
            int cost = 2 * (int_abs(vector_x(vector)) + int_abs(vector_y(vector)));
            UNROLLED
            for (int y = 0; y < SIDE; y++)
                cost = add_sad_of_8(cost, w->block + y * SIDE, rows + (down + y) * WINDOW, column);
            best = lesser_key(best, cost, window * PLACES + i);
        }
    }
    return best;
}

/* Whether the square of macroblocks at (left, top) is as it was. */
INLINE bool is_unchanged(const struct h264_frame *frame, int left, int top, int side)
{
    int changed = 0;
    WARP_FOR (i, 0, side * side) {
        int x = left + i % side, y = top + i / side;
        changed +=
            frame_has(frame, x, y) && !frame->macroblocks[y * frame->columns + x].is_unchanged;
    }
    return warp_sum(changed) == 0;
}

/* What step 0 found for the block of step 1 at (x, y). */
INLINE int parent_vector(const struct h264_frame *frame, int x, int y)
{
    int block = y / 4 * coarse_count(frame->columns, 0) + x / 4;
    const struct coarse_match *matches = frame->coarse_matches[0] + H264_COARSE_WINDOWS * block;
    struct coarse_match best = matches[0];
    UNROLLED
    for (int window = 1; window < H264_COARSE_WINDOWS; window++)
        best = matches[window].cost < best.cost ? matches[window] : best;
    return best.vector;
}

INLINE struct coarse_match search_block(const struct h264_frame *frame, int step, int x, int y,
                                        int first_window)
{
    WARP_SHARED(struct windows, w);
    int plane = PLANE_SIXTEENTH - step, parent = step == 0 ? 0 : parent_vector(frame, x, y);
    unsigned best = NO_KEY;
    load_square(w->block, SIDE, frame, frame->source, plane, SIDE * x, SIDE * y);
    for (int window = first_window; window <= first_window + (parent != 0); window++) {
        int centre = window_centre(step, window, parent);
        warp_sync();
        load_square(w->window, WINDOW, frame, frame->last_source, plane,
                    SIDE * x + vector_x(centre) - REACH, SIDE * y + vector_y(centre) - REACH);
        warp_sync();
        best = search_window(w, centre, window, best);
    }
    best = warp_least(best);
    int i = key_index(best), scale = 64 / plane_side(plane);
    int found = place_in_window(window_centre(step, i / PLACES, parent), i % PLACES);
    struct coarse_match match = {vector_of(scale * vector_x(found), scale * vector_y(found)),
                                 key_cost(best)};
    return match;
}

INLINE void search_coarsely(const struct h264_frame *frame, int step, int item)
{
    int windows = step == 0 ? H264_COARSE_WINDOWS : 1, across = coarse_count(frame->columns, step);
    int x = item / windows % across, y = item / windows / across;
    int span = SIDE / plane_side(PLANE_SIXTEENTH - step);
    struct coarse_match match = {0, 0};
    if (!is_unchanged(frame, x * span, y * span, span))
        match = search_block(frame, step, x, y, item % windows);
    if (WARP_LANE == 0)
        frame->coarse_matches[step][item] = match;
}
