/* The picture that the painting kernels write to. Colours are packed with red in the low byte. */
#pragma once

#include "kernels/display/field.h"
#include "kernels/picture.h"

#define COLOUR_OPAQUE 0xff000000u
#define COLOUR_BACKGROUND 0xff120f0eu
#define COLOUR_NOT_FINITE 0xffff00ffu
/* No data is a chequerboard of these two, which no colour map has. */
#define COLOUR_MISSING 0xff4a372eu
#define COLOUR_MISSING_DARK 0xff34261fu

/* The picture's columns and rows from the first up to the second. */
struct area {
    int left, right, top, bottom;
};

struct target {
    struct plane picture;
    struct area data;    /* the rest is background */
    struct corner empty; /* and so is this */
    int first_row;       /* of the whole picture, if this is a band of it */
    int end_column;      /* nothing is painted from here on */
};

INLINE bool target_is_dark_chequer(const struct target *target, int x, int y)
{
    enum { CHEQUER_SIDE = 8 };
    return (x ^ (y + target->first_row)) & CHEQUER_SIDE;
}

INLINE unsigned target_missing_colour(const struct target *target, int x, int y)
{
    return target_is_dark_chequer(target, x, y) ? COLOUR_MISSING_DARK : COLOUR_MISSING;
}

/* The first column of this row that is background again. */
INLINE int target_right(const struct target *target, int y)
{
    if (y < target->data.top || y >= target->data.bottom)
        return 0;
    return y >= target->empty.top && target->empty.left < target->data.right ? target->empty.left
                                                                             : target->data.right;
}

/* Whether any of a span shows data. If not, its colours need not be found. */
INLINE bool target_has_data(const struct target *target, int x, int y)
{
    return x + SPAN > target->data.left && x < target_right(target, y);
}

#ifndef __CUDACC__
/* For the row below: the processor's own prefetching stops at each page. */
INLINE void prefetch_span(const unsigned char *first)
{
    for (int at = 0; at < 4 * SPAN; at += 64)
        __builtin_prefetch(first + at);
}
#endif

/* Stores a span, with the background wherever it belongs. */
INLINE void target_store(const struct target *target, int x, int y, unsigned *pixels)
{
    int left = target->data.left, right = target_right(target, y);
    if (x < left || x + SPAN > right)
        for (int i = 0; i < SPAN; i++)
            pixels[i] = x + i < left || x + i >= right ? COLOUR_BACKGROUND : pixels[i];
    const struct plane *picture = &target->picture;
    if (x + SPAN <= target->end_column && picture_is_linear(picture) &&
        picture_has_span(picture, x, SPAN)) {
        unsigned char *to = picture->data + y * picture->pitch + 4 * x;
#ifdef __CUDACC__
        *(uint4 *)to = make_uint4(pixels[0], pixels[1], pixels[2], pixels[3]);
#else
        prefetch_span(to + picture->pitch);
        memcpy(to, pixels, SPAN * sizeof *pixels);
#endif
        return;
    }
    for (int i = 0; i < SPAN; i++)
        if (x + i < target->end_column)
            picture_store(picture, x + i, y, pixels[i]);
}

INLINE int level_byte(float level)
{
    return (int)(level * 255 + 0.5f);
}

/* Each is from 0 to 1. */
INLINE unsigned pack_colour(float red, float green, float blue)
{
    return COLOUR_OPAQUE | level_byte(red) | level_byte(green) << 8 | level_byte(blue) << 16;
}
