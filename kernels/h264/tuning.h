/* The weights in the encoder's decisions. They were fitted together, for the least BD-rate of luma
 * and chroma over the clips of tests/bench/compression.py. Bits are in quarters, and shares in
 * 64ths. */
#pragma once

enum {
    /* What a bit is worth, in squared 64ths of a quantiser step. */
    INTER_LAMBDA = 230,
    INTER_CHROMA_LAMBDA = 450,
    INTRA_LAMBDA = 412,
    /* What is left of a coefficient that is kept, in the same unit. */
    KEPT_DISTORTION = 300,
    /* What a bit is worth in SATD, as a share of a step. */
    SEARCH_LAMBDA = 24,
    /* The share of a step that is added before a level is rounded down. */
    INTER_ROUNDING = 28,
    INTRA_ROUNDING = 26,
    /* A 4x4 intra level of 1 needs this many 16ths of those more, for each place in the zigzag. */
    ROUNDING_SLOPE = 10,
};

/* What is well predicted stays for many pictures, so its quality is worth more bits. The inter
 * lambdas are scaled by a share that rises with the macroblock's SATD, until that is worth the
 * given bits. */
enum {
    LEAST_LAMBDA_SHARE = 48,
    MOST_LAMBDA_SHARE = 126,
    MOST_LAMBDA_BITS = 2000,
};

/* The deblocking filter's beta is that of a QP this much higher. It is even. */
enum { BETA_OFFSET = 4 };

/* Guesses at what the syntax takes. */
enum {
    LEVEL_BITS = 12,      /* of a level of 1, */
    LEVEL_PLACE_BITS = 1, /* and more for each place in the zigzag */
    LEVEL_STEP_BITS = 5,  /* and for each step of its magnitude, in the roughest guess */
    QUADRANT_BITS = 12,   /* for a quadrant to have any levels */
    CHROMA_DC_BITS = 8,
    CHROMA_AC_BITS = 16,
    CODED_BITS = 8,              /* for a macroblock not to be skipped, */
    RESIDUAL_BITS = 8,           /* and for it to have a residual */
    INTRA_MODE_BITS = 16,        /* for a 4x4 mode other than the predicted one */
    INTRA_AC_BITS = 64,          /* for a 16x16 macroblock to have AC levels */
    INTRA_4X4_BITS = 300,        /* for the 4x4 type, against the SATD of 16x16 */
    INTRA_4X4_HEADER_BITS = 240, /* for each type, against inter */
    INTRA_16X16_HEADER_BITS = 80,
};

enum {
    /* The search goes on to fractions of a sample while the SATD is worth more than this. */
    DESCENT_BITS = 300,
    /* A macroblock is expected to have a residual when its SATD is worth more than this. */
    EXPECTED_RESIDUAL_BITS = 1000,
    /* How much the dependants' bits count while their vectors are still the search's. */
    FIRST_DEPENDANT_SHARE = 40,
    /* Intra is considered where the first share of its SATD is below inter's, and taken where the
     * second share and the margin are. */
    INTRA_SHARE = 72,
    SURE_INTRA_SHARE = 90,
    INTRA_BITS = 120,
    /* Corrections of the guesses at each intra type's cost. */
    INTRA_4X4_COST_SHARE = 68,
    INTRA_16X16_COST_SHARE = 58,
};

/* Intra neighbours are coded one after another, and a P picture waits for its longest chain of
 * them. So a chain pays this many bits to cross every fourth diagonal. */
enum { CHAIN_LENGTH = 4, CHAIN_BITS = 1000 };
