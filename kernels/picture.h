/* Reads an rgba8 plane as whole words, with red in the low byte. */
#pragma once

#include "kernels/plane.h"

enum { PICTURE_COLOUR_BITS = 0xffffff };

/* Only on the GPU can a picture be a texture. */
INLINE bool picture_is_linear(__attribute__((unused)) const struct plane *picture)
{
#ifdef __CUDACC__
    return picture->data;
#else
    return true;
#endif
}

INLINE unsigned picture_load(const struct plane *picture, int x, int y)
{
#ifdef __CUDACC__
    if (!picture->data)
        return surf2Dread<unsigned>(picture->surface, 4 * x, picture->shape.height - 1 - y);
#endif
    return ((const unsigned *)(picture->data + y * picture->pitch))[x];
}

INLINE void picture_store(const struct plane *picture, int x, int y, unsigned pixel)
{
#ifdef __CUDACC__
    if (!picture->data) {
        surf2Dwrite(pixel, picture->surface, 4 * x, picture->shape.height - 1 - y);
        return;
    }
#endif
    ((unsigned *)(picture->data + y * picture->pitch))[x] = pixel;
}

/* Whether picture_load_inside() may be used. */
INLINE bool picture_has_span(const struct plane *picture, int x, int count)
{
#ifdef __CUDACC__
    if (picture->data && picture->pitch % 16 != 0)
        return false;
#endif
    return x + count <= picture->shape.width;
}

/* `x` and `count` are multiples of 4. */
INLINE void picture_load_inside(const struct plane *picture, int x, int y, int count,
                                unsigned *pixels)
{
#ifdef __CUDACC__
    int flipped = picture->shape.height - 1 - y;
    for (int i = 0; i < count; i += 4) {
        uint4 four = picture->data
                         ? __ldg((const uint4 *)(picture->data + y * picture->pitch + 4 * (x + i)))
                         : surf2Dread<uint4>(picture->surface, 4 * (x + i), flipped);
        pixels[i] = four.x, pixels[i + 1] = four.y, pixels[i + 2] = four.z, pixels[i + 3] = four.w;
    }
#else
    memcpy(pixels, picture->data + y * picture->pitch + 4 * x, sizeof *pixels * count);
#endif
}

/* The same, anywhere: the last column and row repeat for ever. */
INLINE void picture_load_span(const struct plane *picture, int x, int y, int count,
                              unsigned *pixels)
{
    y = clamp_int(y, 0, picture->shape.height - 1);
    if (picture_has_span(picture, x, count))
        picture_load_inside(picture, x, y, count, pixels);
    else
        for (int i = 0; i < count; i++)
            pixels[i] = picture_load(picture, clamp_int(x + i, 0, picture->shape.width - 1), y);
}
