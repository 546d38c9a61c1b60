/* The usual layout for an array's shape. libfarglass checks a mask against the same guess that the
 * server will make. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define LAYOUT_LETTERS "ABNTCZHW"

enum { LAYOUT_MOST_COLOURS = 4, LAYOUT_MOST_BANDS = 16 };

static inline const char *layout_guess_for_three(int64_t first, int64_t second, int64_t last)
{
    if (last <= LAYOUT_MOST_COLOURS)
        return "HWC";
    if (first <= LAYOUT_MOST_COLOURS)
        return "CHW";
    bool is_square_of_features = first == second && last != first;
    bool has_few_bands = last <= LAYOUT_MOST_BANDS && last < first && last < second;
    return is_square_of_features || has_few_bands ? "HWC" : "NHW";
}

/* `rank` is 2 to 8. */
static inline const char *layout_guess(int rank, const int64_t *sizes)
{
    switch (rank) {
    case 3:
        return layout_guess_for_three(sizes[0], sizes[1], sizes[2]);
    case 4:
        return sizes[3] <= LAYOUT_MOST_COLOURS ? "NHWC" : "NCHW";
    case 5:
        return sizes[1] <= LAYOUT_MOST_COLOURS ? "NCZHW" : "NTCHW";
    default:
        return &LAYOUT_LETTERS[sizeof LAYOUT_LETTERS - 1 - rank];
    }
}
