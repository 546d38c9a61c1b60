/* The weights in the encoder's decisions. They were fitted together, for the least BD-rate over the
 * clips of tests/bench/whole/compression.py. Bits are in quarters, and shares in 64ths. */
#pragma once

enum {
    /* What a bit is worth, in squared 64ths of a quantiser step. */
    INTER_LAMBDA = 254,
    INTRA_LAMBDA = 412,
    /* What it is worth in SATD, as a share of a step. */
    SEARCH_LAMBDA = 24,
    /* The share of a step that is added before a level is rounded down. */
    INTER_ROUNDING = 28,
    INTRA_ROUNDING = 25,
    /* The guess at a level's bits, and what each place in the zigzag adds to it. */
    LEVEL_BITS = 12,
    LEVEL_PLACE_BITS = 1,
    /* What it costs that a quadrant has any levels, and that chroma has DC or AC levels. */
    QUADRANT_BITS = 12,
    CHROMA_DC_BITS = 8,
    CHROMA_AC_BITS = 16,
    /* What it costs that a macroblock is not skipped, and that it has a residual. */
    CODED_BITS = 10,
    RESIDUAL_BITS = 8,
    /* How much the bits of the macroblocks that are predicted from this one count. */
    DEPENDANT_SHARE = 64,
    /* Quadrants get a search of their own when the whole's SATD is worth more than this. */
    SPLIT_BITS = 500,
    /* A macroblock is expected to have a residual when it is worth more than this. */
    EXPECTED_RESIDUAL_BITS = 1000,
    /* In a P picture: what intra must save, and how its SATD counts. */
    INTRA_BITS = 120,
    INTRA_SHARE = 80,
    /* What a 4x4 mode costs beyond the predicted one. What the 4x4 type costs, and how its SATD
     * counts. What it costs that a 16x16 macroblock has AC levels. */
    INTRA_MODE_BITS = 16,
    INTRA_4X4_BITS = 160,
    INTRA_4X4_SHARE = 64,
    INTRA_AC_BITS = 64,
};
