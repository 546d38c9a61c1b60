/* Baseline JPEG on the GPU, in one launch: from pixels to finished files in the host's memory.
 *
 * A file is cut into segments, which are JPEG's restart intervals. Each block of threads encodes
 * one segment, with a thread for each of its 8x8 blocks. The files lie end to end in `output`. */
#pragma once

#include "kernels/plane.h"

enum {
    JPEG_SEGMENT_BLOCKS = 192,
    JPEG_SHARED_BYTES = 64 * 4 * JPEG_SEGMENT_BLOCKS,
    JPEG_OUTPUT_ALIGNMENT = 128,
    JPEG_DC_SIZES = 12, /* how many bits a value may have, from 0 */
    JPEG_AC_SIZES = 11,
    JPEG_LENGTH_BITS = 5,
    /* Samples reach the transform multiplied by these. */
    JPEG_SAMPLE_GAIN = 1 << 15,
    JPEG_HALVED_CHROMA_GAIN = -(1 << 10),
};

// clang-format off
#define JPEG_ZIGZAG { \
     0,  1,  8, 16,  9,  2,  3, 10, 17, 24, 32, 25, 18, 11,  4,  5, \
    12, 19, 26, 33, 40, 48, 41, 34, 27, 20, 13,  6,  7, 14, 21, 28, \
    35, 42, 49, 56, 57, 50, 43, 36, 29, 22, 15, 23, 30, 37, 44, 51, \
    58, 59, 52, 45, 38, 31, 39, 46, 53, 60, 61, 54, 47, 55, 62, 63, \
}
// clang-format on

/* For luma or for chroma. A code is a Huffman code, then a gap for the value's bits, and then in
 * its low JPEG_LENGTH_BITS the length of both. */
struct __attribute__((aligned(16))) jpeg_coding {
    float scales[64]; /* in zigzag order, from the transform's output to quantised values */
    unsigned dc_codes[JPEG_DC_SIZES];
    unsigned ac_codes[16 * JPEG_AC_SIZES]; /* by run of zeros, then by size */
};

struct jpeg_tables {
    struct jpeg_coding codings[2];
    int header_size;
    int dimensions_at; /* where in the header each file puts its height and width */
    unsigned char header[640];
};

/* Starts as zeros, and is never cleared. */
struct jpeg_progress {
    unsigned next_segment;
    unsigned long long lengths[1]; /* one for each segment, tagged with its launch */
};

struct jpeg_args {
    struct plane picture;
    int region_width, region_height, columns;
    int segments_per_region;  /* a smaller region leaves its last ones empty */
    const unsigned *versions; /* if not NULL, regions at `since` or below are skipped */
    unsigned since;
    unsigned launch; /* differs from 0 and from those before */
    const struct jpeg_tables *tables;
    struct jpeg_progress *progress;
    unsigned char *output;
    unsigned capacity; /* what would go past it is left out */
    unsigned *ends;    /* where each region's file ends, whether or not it fitted */
};
