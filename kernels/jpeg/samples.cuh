/* From pixels to each thread's 64 samples of Y, Cb or Cr, centred on zero. */
#pragma once

#include "kernels/jpeg/segment.cuh"
#include "kernels/picture.h"

/* From 2^23 to 2^24 a float's last place is worth 1. So adding an integer to these bits converts
 * it to a float, and adding a float to this value rounds it to an integer. */
constexpr float MAGIC = 0x1.8p23f;
constexpr int MAGIC_BITS = 0x4b400000;

INLINE void load_block(const plane &picture, int x, int y, unsigned (&pixels)[64])
{
    /* Deciding once, outside the loops, puts all of the loads in flight together. */
    int last_row = picture.shape.height - 1, last_column = picture.shape.width - 1;
    if (!picture_has_span(&picture, x, 8)) {
#pragma unroll
        for (int i = 0; i < 64; i++)
            pixels[i] =
                picture_load(&picture, min(x + i % 8, last_column), min(y + i / 8, last_row));
    } else if (picture.data) {
#pragma unroll
        for (int row = 0; row < 8; row++)
            picture_load_inside(&picture, x, min(y + row, last_row), 8, &pixels[8 * row]);
    } else {
#pragma unroll
        for (int row = 0; row < 8; row++)
            picture_load_inside(&picture, x, min(y + row, last_row), 8, &pixels[8 * row]);
    }
}

/* Adds a pixel's channels, times signed weights of 16 bits, to `sum`. */
INLINE int weigh_finely(unsigned pixel, int red_and_green, int blue, int sum)
{
    asm("dp2a.lo.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(red_and_green), "r"(pixel));
    asm("dp2a.hi.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(blue), "r"(pixel));
    return sum;
}

/* The same with weights of 8 bits, in half the time. */
INLINE int weigh(unsigned pixel, int weights, int sum)
{
    asm("dp4a.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(weights), "r"(pixel));
    return sum;
}

/* JFIF's matrix, times JPEG_SAMPLE_GAIN. */
INLINE void convert(const unsigned (&pixels)[64], int component, float (&samples)[64])
{
    int red = component == 0 ? 9798 : component == 1 ? -5529 : 16384;
    int green = component == 0 ? 19235 : component == 1 ? -10855 : -13720;
    int blue = (component == 0 ? JPEG_SAMPLE_GAIN : 0) - red - green;
    int start = MAGIC_BITS - (component == 0 ? 128 * JPEG_SAMPLE_GAIN : 0);
    int red_and_green = (red & 0xffff) | (unsigned)green << 16;
#pragma unroll
    for (int i = 0; i < 64; i++)
        samples[i] =
            __int_as_float(weigh_finely(pixels[i], red_and_green, blue & 0xffff, start)) - MAGIC;
}

/* Leaves a quarter of a chroma block in its thread's column. The weights are negated, as a signed
 * byte holds -128 but not 128. They are off by a fifth of a level at most. */
template <int RED, int GREEN, int BLUE>
INLINE void hand_over_chroma(const unsigned (&pixels)[64], int quarter, column to)
{
    constexpr int weights = (-RED & 255) | (-GREEN & 255) << 8 | (-BLUE & 255) << 16;
    int corner = quarter / 2 * 32 + quarter % 2 * 4;
#pragma unroll
    for (int i = 0; i < 16; i++) {
        const unsigned *at = &pixels[i / 4 * 16 + i % 4 * 2];
        int upper = weigh(at[0], weights, weigh(at[1], weights, MAGIC_BITS));
        to[corner + i / 4 * 8 + i % 4] = weigh(at[8], weights, weigh(at[9], weights, upper));
    }
}

/* Returns whether any of the block is inside the picture. */
template <int LUMA>
INLINE bool load_samples(const plane &picture, const segment &s, float (&samples)[64])
{
    using Layout = layout<LUMA>;
    constexpr bool halves_chroma = LUMA == 4;
    int thread = threadIdx.x, component = Layout::component(thread), mcu = Layout::mcu(thread);
    bool loads_pixels = component == 0 || !halves_chroma;
    int quarter = halves_chroma && component == 0 ? thread % 4 : 0;
    unsigned in_region = s.first_mcu + min(mcu, s.mcu_count - 1);
    int x = in_region % s.mcus_per_row * Layout::mcu_side + quarter % 2 * 8;
    int y = in_region / s.mcus_per_row * Layout::mcu_side + quarter / 2 * 8;

    if (loads_pixels) {
        unsigned pixels[64];
        load_block(picture, s.x + x, s.y + y, pixels);
        if (halves_chroma) {
            hand_over_chroma<-43, -85, 128>(pixels, quarter, {Layout::luma_threads + mcu});
            hand_over_chroma<128, -107, -21>(pixels, quarter, {THREADS - Layout::mcus + mcu});
        }
        convert(pixels, halves_chroma ? 0 : component, samples);
    }
    if (halves_chroma)
        __syncthreads();
    if (!loads_pixels) {
#pragma unroll
        for (int i = 0; i < 64; i++)
            samples[i] = __uint_as_float(column{thread}[i]) - MAGIC;
    }
    return mcu < s.mcu_count && x < s.width && y < s.height;
}
