/* Fills the source from the picture, shrinks its luma, and marks the macroblocks that are as they
 * were. Past the picture's edges, they repeat. */
#pragma once

#include "kernels/h264/frame.h"
#include "kernels/picture.h"

/* What a lane converts: 4x2 pixels. */
struct cell {
    unsigned luma[2];
    unsigned short chroma[2];
};

enum { CELLS = 32 };

/* BT.601 with limited range, in 65,536ths. */
INLINE int luma_of(unsigned pixel)
{
    int sum = 16829 * word_sample(pixel, 0) + 33039 * word_sample(pixel, 1) +
              6416 * word_sample(pixel, 2);
    return (sum + (33 << 15)) >> 16;
}

/* From the sums of four pixels. */
INLINE int chroma_of(int plane, int red, int green, int blue)
{
    int sum = plane == PLANE_CB ? 28784 * blue - 9714 * red - 19070 * green
                                : 28784 * red - 24103 * green - 4681 * blue;
    return (sum + (257 << 17)) >> 18;
}

INLINE struct cell convert_cell(const struct plane *picture, int x, int y)
{
    unsigned pixels[2][4];
    struct cell cell = {{0}, {0}};
    UNROLLED
    for (int row = 0; row < 2; row++)
        picture_load_span(picture, x, y + row, 4, pixels[row]);
    UNROLLED
    for (int row = 0; row < 2; row++) {
        const unsigned *p = pixels[row];
        cell.luma[row] = word_of(luma_of(p[0]), luma_of(p[1]), luma_of(p[2]), luma_of(p[3]));
    }
    UNROLLED
    for (int pair = 0; pair < 2; pair++) {
        unsigned red_blue = 0, green = 0;
        UNROLLED
        for (int i = 0; i < 4; i++) {
            unsigned pixel = pixels[i / 2][2 * pair + i % 2];
            red_blue += pixel & 0xff00ff;
            green += word_sample(pixel, 1);
        }
        UNROLLED
        for (int i = 0; i < 2; i++)
            cell.chroma[i] |= chroma_of(PLANE_CB + i, red_blue & 0xffff, green, red_blue >> 16)
                              << 8 * pair;
    }
    return cell;
}

INLINE unsigned load_samples(const unsigned char *plane, int width, int height, int x, int y,
                             int count)
{
    unsigned word = 0;
    for (int i = 0; i < count; i++)
        word |= (unsigned)plane[int_min(y, height - 1) * width + int_min(x + i, width - 1)]
                << 8 * i;
    return word;
}

INLINE struct cell copy_cell(const unsigned char *i420, struct shape size, int x, int y)
{
    int width = (size.width + 1) / 2, height = (size.height + 1) / 2;
    const unsigned char *chroma = i420 + size.width * size.height;
    struct cell cell;
    UNROLLED
    for (int i = 0; i < 2; i++) {
        cell.luma[i] = load_samples(i420, size.width, size.height, x, y + i, 4);
        cell.chroma[i] = load_samples(chroma + i * width * height, width, height, x / 2, y / 2, 2);
    }
    return cell;
}

INLINE int luma_offset(const struct h264_frame *frame, int x, int y)
{
    return y * plane_pitch(frame, PLANE_LUMA) + x;
}

INLINE int chroma_offset(const struct h264_frame *frame, int plane, int x, int y)
{
    return plane_start(frame, plane) + y / 2 * plane_pitch(frame, plane) + x / 2;
}

INLINE struct cell load_last_cell(const struct h264_frame *frame, int x, int y)
{
    struct cell cell;
    UNROLLED
    for (int i = 0; i < 2; i++) {
        cell.luma[i] = word_load_aligned(frame->last_source + luma_offset(frame, x, y + i));
        cell.chroma[i] = *(const unsigned short *)(frame->last_source +
                                                   chroma_offset(frame, PLANE_CB + i, x, y));
    }
    return cell;
}

INLINE void store_cell(const struct h264_frame *frame, struct cell cell, int x, int y)
{
    UNROLLED
    for (int i = 0; i < 2; i++) {
        *(unsigned *)(frame->source + luma_offset(frame, x, y + i)) = cell.luma[i];
        *(unsigned short *)(frame->source + chroma_offset(frame, PLANE_CB + i, x, y)) =
            cell.chroma[i];
    }
}

INLINE bool cells_differ(struct cell a, struct cell b)
{
    return (a.luma[0] ^ b.luma[0]) | (a.luma[1] ^ b.luma[1]) | (a.chroma[0] ^ b.chroma[0]) |
           (a.chroma[1] ^ b.chroma[1]);
}

struct cell_sums {
    int of_cell[CELLS];
};

INLINE void shrink_luma(const struct h264_frame *frame, struct place place, const int *cell_sums)
{
    unsigned char *quarter = frame->source + plane_offset(frame, PLANE_QUARTER, place);
    int total = 0;
    WARP_FOR (i, 0, 16) {
        int x = i % 4, y = i / 4, sum = cell_sums[8 * y + x] + cell_sums[8 * y + 4 + x];
        quarter[y * plane_pitch(frame, PLANE_QUARTER) + x] = (sum + 8) / 16;
        total += sum;
    }
    total = warp_sum(total);
    if (WARP_LANE == 0)
        frame->source[plane_offset(frame, PLANE_SIXTEENTH, place)] = (total + 128) / 256;
}

INLINE void take_source(const struct h264_frame *frame, int index)
{
    WARP_SHARED(struct cell_sums, sums);
    struct place place = place_of(frame, index);
    int differing = 0;
    WARP_FOR (i, 0, CELLS) {
        int x = 16 * place.x + 4 * (i % 4), y = 16 * place.y + 2 * (i / 4);
        struct cell last = load_last_cell(frame, x, y);
        struct cell cell = frame->i420 ? copy_cell(frame->i420, frame->picture.shape, x, y)
                                       : convert_cell(&frame->picture, x, y);
        store_cell(frame, cell, x, y);
        differing += cells_differ(cell, last);
        sums->of_cell[i] = word_sum(cell.luma[0]) + word_sum(cell.luma[1]);
    }
    warp_sync();
    shrink_luma(frame, place, sums->of_cell);
    differing = warp_sum(differing);
    if (WARP_LANE == 0)
        frame->macroblocks[index].is_unchanged = differing == 0;
}
