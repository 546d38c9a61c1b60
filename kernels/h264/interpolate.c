/* Makes the reference from the filtered picture (8.4.2.2.1). An item is a macroblock, or a square
 * of that size in the margin. */
#include "kernels/h264/reference.h"

enum { TAPS_BEFORE = 2, PATCH_ROWS = 16 + 5, PATCH_LEFT = 4, PATCH_PITCH = 16 + 2 * PATCH_LEFT };

struct __attribute__((aligned(8))) patch {
    short across[PATCH_ROWS][16]; /* filtered along the rows, and not yet rounded */
    unsigned char samples[PATCH_ROWS * PATCH_PITCH + 4];
};

/* Four samples from `x`, a multiple of 4. Outside the picture, its edges repeat. */
INLINE unsigned decoded_word(const struct h264_frame *frame, int plane, int x, int y)
{
    int width = plane_pitch(frame, plane), inside = clamp_int(x, 0, width - 4);
    unsigned word = word_load_aligned(frame->decoded + plane_start(frame, plane) + inside +
                                      clamp_int(y, 0, plane_side(plane) * frame->rows - 1) * width);
    return x == inside ? word : word_repeating(word_sample(word, x < 0 ? 0 : 3));
}

/* Deblocking and the taps reach less than a macroblock. */
INLINE bool is_up_to_date(const struct h264_frame *frame, int x, int y)
{
    int changed = 0;
    WARP_FOR (i, 0, 9)
        changed +=
            !frame
                 ->last_macroblocks[clamp_int(y + i / 3 - 1, 0, frame->rows - 1) * frame->columns +
                                    clamp_int(x + i % 3 - 1, 0, frame->columns - 1)]
                 .is_still;
    return warp_sum(changed) == 0;
}

INLINE int six_taps(int a, int b, int c, int d, int e, int f)
{
    return a + f - 5 * (b + e) + 20 * (c + d);
}

INLINE void store_word(const struct h264_frame *frame, int offset, unsigned word)
{
    *(unsigned *)(frame->reference + offset) = word;
}

/* Four samples of each plane, at (x, y) in the picture and (column, row) in the patch. */
INLINE void interpolate_word(const struct h264_frame *frame, const struct patch *patch, int x,
                             int y, int column, int row)
{
    unsigned whole[6], right = 0, down = 0, both = 0;
    UNROLLED
    for (int i = 0; i < 6; i++)
        whole[i] =
            word_load_aligned(patch->samples + (row + i) * PATCH_PITCH + PATCH_LEFT + column);
    UNROLLED
    for (int i = 0; i < 4; i++) {
        const short *a = &patch->across[row][column + i];
        int vertical =
            six_taps(word_sample(whole[0], i), word_sample(whole[1], i), word_sample(whole[2], i),
                     word_sample(whole[3], i), word_sample(whole[4], i), word_sample(whole[5], i));
        int centre = six_taps(a[0], a[16], a[32], a[48], a[64], a[80]);
        right |= (unsigned)clamp_sample((a[16 * TAPS_BEFORE] + 16) >> 5) << 8 * i;
        down |= (unsigned)clamp_sample((vertical + 16) >> 5) << 8 * i;
        both |= (unsigned)clamp_sample((centre + 512) >> 10) << 8 * i;
    }
    store_word(frame, reference_luma_offset(frame, 2 * x, 2 * y), whole[TAPS_BEFORE]);
    store_word(frame, reference_luma_offset(frame, 2 * x + 1, 2 * y), right);
    store_word(frame, reference_luma_offset(frame, 2 * x, 2 * y + 1), down);
    store_word(frame, reference_luma_offset(frame, 2 * x + 1, 2 * y + 1), both);
}

INLINE void h264_interpolate(const struct h264_frame *frame, NO_STEP, int item)
{
    int x = item % (frame->columns + 2) - 1, y = item / (frame->columns + 2) - 1;
    if (!frame->owes_reference || y > frame->rows || is_up_to_date(frame, x, y))
        return;
    WARP_SHARED(struct patch, patch);
    enum { WORDS = PATCH_PITCH / 4 };
    UNROLLED
    WARP_FOR (i, 0, PATCH_ROWS * WORDS)
        ((unsigned *)patch->samples)[i] =
            decoded_word(frame, PLANE_LUMA, 16 * x - PATCH_LEFT + 4 * (i % WORDS),
                         16 * y - TAPS_BEFORE + i / WORDS);
    WARP_FOR (i, 0, 32) {
        int plane = PLANE_CB + i / 16, column = 8 * x + 4 * (i % 2), row = 8 * y + i / 2 % 8;
        store_word(frame, reference_chroma_offset(frame, plane, column, row),
                   decoded_word(frame, plane, column, row));
    }
    warp_sync();
    WARP_FOR (i, 0, PATCH_ROWS * 4) {
        const unsigned char *from = patch->samples + i / 4 * PATCH_PITCH + 4 * (i % 4);
        UNROLLED
        for (int j = 0; j < 4; j++) {
            int left = word_dot(word_load(from, PATCH_LEFT + j - 2), 1, -5, 20, 20, 0);
            patch->across[i / 4][4 * (i % 4) + j] =
                word_dot(word_load(from, PATCH_LEFT + j), 0, 0, -5, 1, left);
        }
    }
    warp_sync();
    WARP_FOR (i, 0, 64)
        interpolate_word(frame, patch, 16 * x + 4 * (i % 4), 16 * y + i / 4, 4 * (i % 4), i / 4);
}

H264_KERNEL(h264_interpolate, 6)
