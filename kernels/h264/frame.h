/* The H.264 encoder's kernels, and the memory that they share. Numbers in brackets in this folder
 * are clauses of ITU-T H.264. In the order in which they run:
 *
 *     prepare.c      deblocks the last picture, converts the new one, and finds its large motion
 *     interpolate.c  makes the reference from the last picture, with its half-sample planes
 *     search.c       finds each macroblock's best vectors, and whether intra may be better
 *     budget.c       picks the QP at which the picture will take the bits that it may
 *     choose.c       trades distortion against the bits of vectors, neighbours' included
 *     code.c         codes and decodes the residual of inter and intra macroblocks
 *     slice.c        counts each macroblock's bits, places them by a scan, and writes them
 *     escape.c       prevents start code emulation, and copies the bytes to the host
 *
 * Each launch serves a batch of frames, from as many encoders. The grid is as wide as the batch,
 * and as high as the most items that any frame has. An item is mostly a macroblock, and gets a
 * warp.
 */
#pragma once

#include "kernels/h264/block.h"
#include "kernels/plane.h"
#include "kernels/warp.h"

enum {
    H264_BATCH_SIZE = 8,
    H264_QP_COUNT = 52,
    /* An unchanged macroblock is coded again once the QP has fallen by this much. */
    H264_REFINEMENT = 2,
    H264_FRAME_NUMBER_BITS = 8,
    H264_MARGIN = 16, /* of the reference's luma planes; half of that for chroma */
    H264_DEBLOCK_LAUNCHES = 5,
    H264_CHOOSE_STEPS = 8,
    H264_ESCAPE_PIECES = 256,
    H264_GROUP_SIZE = 32,
    H264_COARSE_SIDE = 8,    /* of a block in the shrunk pictures */
    H264_COARSE_WINDOWS = 4, /* that each block is searched in at 1/16 of the size */
};

/* The blocks of a macroblock's residual: 16 of luma, 4 of Cb and 4 of Cr, and then the DCs. */
enum { CHROMA_BLOCK = 16, SAMPLE_BLOCKS = 24, LUMA_DC_BLOCK = 24, CHROMA_DC_BLOCK, BLOCKS = 27 };

enum intra_type { MACROBLOCK_INTRA_4X4, MACROBLOCK_INTRA_16X16 };

/* What the search makes of a macroblock. */
enum prospect { UNCHANGED, SURELY_INTER, INTER_OR_INTRA, SURELY_INTRA };

enum { INTRA_4X4_DC = 2 };

/* From the modes of the blocks beside it, which are -1 outside the picture (8.3.1.1). */
INLINE int predict_4x4_mode(int left, int above)
{
    return left < 0 || above < 0 ? INTRA_4X4_DC : int_min(left, above);
}

/* A motion vector for each 8x8 quadrant. The partition is the coarsest that they allow. */
struct __attribute__((aligned(16))) motion {
    int vectors[4];
};

/* What search.c leaves for the later kernels. */
struct finding {
    struct motion quadrants;    /* the best vector for each by itself */
    int whole;                  /* and for all four */
    unsigned char prospect;     /* enum prospect */
    unsigned char lambda_share; /* see tuning.h */
};

struct macroblock {
    struct motion motion;
    struct finding finding;
    int intra_cost; /* as choose.c guesses it */
    /* For each block, a bit for each level that is not 0, in zigzag order. */
    unsigned short masks[BLOCKS];
    unsigned char luma_mode, chroma_mode;
    unsigned char intra_type;      /* counts only if it has NO_VECTOR */
    unsigned char block_modes[16]; /* INTRA_4X4_DC in the other types, as their neighbours see it */
    bool is_unchanged;             /* its source is the last picture's */
    bool is_still;                 /* and it was copied from that */
    bool expects_residual;
    unsigned char coded_qp; /* at which its present source was last coded */
};

enum { NO_VECTOR = 0x7fff7fff }; /* of a macroblock that is intra, or outside the picture */

INLINE bool is_intra(const struct macroblock *macroblock)
{
    return macroblock->motion.vectors[0] == NO_VECTOR;
}

INLINE bool is_intra_16x16(const struct macroblock *macroblock)
{
    return is_intra(macroblock) && macroblock->intra_type == MACROBLOCK_INTRA_16X16;
}

enum { ROWS, COLUMNS }; /* rows cross the vertical edges */
enum { STRONG = 4 };    /* the highest strength of an edge */

/* What the deblocking filter keeps for a macroblock's ROWS and COLUMNS. */
struct edges {
    unsigned strengths[2][4];    /* for each 4 lines, a byte for each edge */
    unsigned short saved[2][16]; /* samples 9 and 10 of each line, before they were filtered */
};

/* The parts of a macroblock's bits: its header, and its blocks in the order of the syntax. */
enum { PARTS = 1 + BLOCKS };

/* What slice.c knows of H264_GROUP_SIZE consecutive macroblocks. Zeroed by prepare.c. */
struct group {
    unsigned coded;               /* a bit for each that is not skipped */
    unsigned bits, residual_bits; /* of those, without their runs of skips */
    unsigned position;            /* in the slice, in bits */
    int last_coded;               /* the last coded macroblock before the group, or -1 */
};

struct coarse_match {
    int vector, cost;
};

/* A macroblock's own memory, of which nothing is kept for the next picture. */
struct __attribute__((aligned(16))) scratch {
    union {
        short values[16]; /* in zigzag order */
        struct block halves[2];
    } levels[BLOCKS];                    /* only blocks with a mask are written */
    unsigned long long part_ends[PARTS]; /* the last 64 bits of each, which are mostly all */
    unsigned short part_bits[PARTS];
    unsigned is_pending[2]; /* it is intra, and code.c has yet to code its luma; its chroma */
    bool is_left_over;      /* it is inter, and for the second launch of code.c */
};

/* What the host learns of a picture. */
struct __attribute__((aligned(16))) h264_report {
    unsigned size; /* of the escaped slice. If that is above the capacity, there is none */
    int qp;
    unsigned residual_bits, expected_residual_bits;
    unsigned moving_count, intra_count; /* estimated, of the macroblocks that changed */
};

/* Zeroed by prepare.c. */
struct h264_tally {
    struct h264_report report;
    /* Coefficients by the highest QP that they survive: of what changed, and of what did not. */
    unsigned survivors[2][H264_QP_COUNT];
    unsigned refined_share; /* of the unchanged macroblocks that could be improved, in 256ths */
    unsigned next_intra_ticket;
    unsigned payload_size;
};

/* What budget.c goes by. */
struct h264_budget {
    int bits;
    int least_qp, most_qp, last_qp;
    int inter_weight; /* what a coefficient of an inter macroblock costs; 256 is as modelled */
    int side_bits;    /* of a moving macroblock at the last QP, beside its residual; in 16ths */
};

struct h264_frame {
    int columns, rows;        /* of macroblocks */
    unsigned inverse_columns; /* 2^31 / columns, rounded up */
    bool is_key, is_new;      /* is_new: `source` has yet to be filled */
    bool owes_reference;      /* `decoded` holds the last picture, unfiltered */
    int number, key_number, last_qp;
    struct h264_budget budget;

    struct plane picture; /* rgba8. If there is `i420`, only its size counts */
    const unsigned char *i420;

    /* Luma, Cb and Cr. The sources go on with luma shrunk by 4 and by 16. */
    unsigned char *source, *last_source, *decoded;
    unsigned char *reference; /* see reference.h */
    struct macroblock *macroblocks, *last_macroblocks;
    struct edges *edges;
    struct scratch *scratch;
    struct coarse_match *coarse_matches[2]; /* one for each item of each step */
    unsigned short *bits;                   /* of each macroblock that is coded */
    struct group *groups;
    struct h264_tally *tally;

    unsigned capacity;        /* of the next three, in bytes */
    unsigned *payload;        /* the slice. A word's highest bit comes first */
    unsigned char *escaped;   /* the same as bytes, with emulation prevention */
    unsigned char *host_copy; /* of those */
    unsigned *escape_counts;  /* for each piece */
    struct h264_report *host_report;
};

struct h264_batch {
    struct h264_frame frames[H264_BATCH_SIZE];
    int step; /* of a kernel that is launched several times */
};

extern const struct kernel h264_prepare_kernel, h264_interpolate_kernel, h264_search_kernel,
    h264_survey_kernel, h264_pick_qp_kernel, h264_choose_kernel, h264_code_first_kernel,
    h264_code_rest_kernel, h264_count_kernel, h264_place_kernel, h264_write_kernel,
    h264_count_escapes_kernel, h264_escape_kernel, h264_send_kernel;

/* Defines `function`_kernel, in which a warp calls function(frame, step, item). The item may lie
 * past the frame's last. `blocks` is how many blocks of threads should fit on a multiprocessor,
 * and `next` is an enum next_kernel. */
#ifdef __CUDACC__
/* ptxas refuses to aim for more threads than a multiprocessor holds. */
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
#define RESIDENT_THREADS 2048
#elif __CUDA_ARCH__ > 800
#define RESIDENT_THREADS 1536
#else
#define RESIDENT_THREADS 1024
#endif
#define RESIDENT_BLOCKS(wanted)                                                                    \
    ((wanted)*KERNEL_BLOCK_THREADS > RESIDENT_THREADS ? RESIDENT_THREADS / KERNEL_BLOCK_THREADS    \
                                                      : (wanted))

#define H264_KERNEL_STARTING(function, blocks, next)                                               \
    extern "C" __global__ void __launch_bounds__(KERNEL_BLOCK_THREADS, RESIDENT_BLOCKS(blocks))    \
        function##_entry(const __grid_constant__ h264_batch batch, int, int)                       \
    {                                                                                              \
        await_earlier_kernel(next);                                                                \
        function(&batch.frames[blockIdx.x], batch.step,                                            \
                 blockIdx.y *KERNEL_BLOCK_HEIGHT + threadIdx.y);                                   \
    }
#else
#define H264_KERNEL_STARTING(function, blocks, next)                                               \
    INLINE void function##_in_batch(const struct h264_batch *batch, int frame, int item)           \
    {                                                                                              \
        function(&batch->frames[frame], batch->step, item);                                        \
    }                                                                                              \
    VECTORISED static void function##_rows(const void *batch, int frames, int first, int end)      \
    {                                                                                              \
        for (int frame = 0; frame < frames; frame++)                                               \
            for (int item = first; item < end; item++)                                             \
                function##_in_batch(batch, frame, item);                                           \
    }                                                                                              \
    const struct kernel function##_kernel = {#function "_entry", function##_rows, 1,               \
                                             KERNEL_BLOCK_HEIGHT};
#endif

#define H264_KERNEL(function, blocks) H264_KERNEL_STARTING(function, blocks, NEXT_STARTS_EARLY)

/* For the parameter of a kernel that is launched once. */
#define NO_STEP __attribute__((unused)) int step

INLINE int macroblock_count(const struct h264_frame *frame)
{
    return frame->columns * frame->rows;
}

/* A macroblock's place. */
struct place {
    int x, y, index;
};

INLINE struct place place_at(const struct h264_frame *frame, int x, int y)
{
    struct place place = {x, y, y * frame->columns + x};
    return place;
}

/* A GPU has no instruction to divide. */
INLINE struct place place_of(const struct h264_frame *frame, int index)
{
    int y = (int)(2ull * (unsigned)index * frame->inverse_columns >> 32);
    struct place place = {index - y * frame->columns, y, index};
    return place;
}

INLINE bool frame_has(const struct h264_frame *frame, int x, int y)
{
    return x >= 0 && y >= 0 && x < frame->columns && y < frame->rows;
}

/* The planes of a source or a decoded picture, which have no padding. */
enum { PLANE_LUMA, PLANE_CB, PLANE_CR, PLANE_QUARTER, PLANE_SIXTEENTH };
enum { DECODED_BYTES = 384, SOURCE_BYTES = 401 }; /* for each macroblock */

/* How many samples a macroblock is wide and high. */
INLINE int plane_side(int plane)
{
    return plane == PLANE_LUMA ? 16 : plane <= PLANE_CR ? 8 : plane == PLANE_QUARTER ? 4 : 1;
}

INLINE int plane_pitch(const struct h264_frame *frame, int plane)
{
    return plane_side(plane) * frame->columns;
}

INLINE int plane_start(const struct h264_frame *frame, int plane)
{
    int before = plane == PLANE_LUMA ? 0 : plane <= PLANE_QUARTER ? 192 + 64 * plane : 400;
    return before * macroblock_count(frame);
}

/* Of a macroblock's first sample. */
INLINE int plane_offset(const struct h264_frame *frame, int plane, struct place place)
{
    return plane_start(frame, plane) +
           plane_side(plane) * (place.y * plane_pitch(frame, plane) + place.x);
}

INLINE int block_plane(int block)
{
    return block < CHROMA_BLOCK ? PLANE_LUMA : block / 4 - 3;
}

INLINE int block_offset(const struct h264_frame *frame, struct place place, int block)
{
    int plane = block_plane(block), within = block < CHROMA_BLOCK ? block : block % 4;
    return plane_offset(frame, plane, place) +
           4 * (block_row(within) * plane_pitch(frame, plane) + block_column(within));
}

INLINE struct block source_block(const struct h264_frame *frame, struct place place, int block)
{
    return block_load(frame->source + block_offset(frame, place, block),
                      plane_pitch(frame, block_plane(block)));
}

/* The grid of coarse.h: step 0 works at 1/16 of the size, and step 1 at 1/4. */
INLINE int coarse_count(int macroblocks, int step)
{
    return step == 0 ? (macroblocks + 7) / 8 : (macroblocks + 1) / 2;
}

INLINE int coarse_item_count(const struct h264_frame *frame, int step)
{
    return coarse_count(frame->columns, step) * coarse_count(frame->rows, step) *
           (step == 0 ? H264_COARSE_WINDOWS : 1);
}

/* What a step of prepare.c has to do for the new picture. */
INLINE int source_item_count(const struct h264_frame *frame, int step)
{
    if (step == 0)
        return macroblock_count(frame);
    return step <= 2 && frame->is_new && !frame->is_key ? coarse_item_count(frame, step - 1) : 0;
}

/* See wavefront.h. */
INLINE int intra_run_length(const struct h264_frame *frame)
{
    return frame->is_key ? 1 : 2;
}

INLINE int intra_items_on_diagonal(const struct h264_frame *frame)
{
    return 2 * (frame->is_key ? frame->rows : (frame->rows + 1) / 2);
}

/* Whole blocks of threads. The last items may lie outside the picture. */
INLINE int intra_item_count(const struct h264_frame *frame)
{
    int count = (frame->columns + frame->rows - 1) * intra_items_on_diagonal(frame);
    return (count + KERNEL_BLOCK_HEIGHT - 1) & -KERNEL_BLOCK_HEIGHT;
}

INLINE int group_count(const struct h264_frame *frame)
{
    return (macroblock_count(frame) + H264_GROUP_SIZE - 1) / H264_GROUP_SIZE;
}

/* budget.c looks at one macroblock in this many. */
INLINE int survey_stride(const struct h264_frame *frame)
{
    return 1 + macroblock_count(frame) / 1024;
}
