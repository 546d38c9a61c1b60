/* What is nearest in each pixel. Every point, segment and triangle of a picture has a number, and a
 * key is a depth above such a number. A pixel keeps the least key that falls on it, so all layers
 * share one depth, in any order of drawing. Colours are looked up afterwards, once per pixel. */
#pragma once

#include "kernels/world/projection.h"

#define NO_KEY (~0ull)

/* Faces are sampled at several places in a pixel, for smooth edges. The first is its centre. */
enum { SMOOTH_SAMPLES = 5 };

struct keys {
    unsigned long long *points; /* one for each pixel; NULL if no points were drawn */
    unsigned long long *faces;  /* `samples` for each pixel, or NULL */
    int samples;                /* 1 or SMOOTH_SAMPLES */
};

/* From the pixel's centre. No two samples share a row or a column. */
INLINE float sample_x(int sample)
{
    return (float)(sample > 2 ? sample - 5 : sample) * 0.2f;
}

INLINE float sample_y(int sample)
{
    return sample_x(sample * 3 % 5);
}

#define SAMPLE_REACH 0.4f

/* Keys sort as their depths do, negative ones too. */
INLINE unsigned long long key_of(float depth, unsigned number)
{
    unsigned bits = float_bits(depth);
    return (unsigned long long)(bits >> 31 ? ~bits : bits | 1u << 31) << 32 | number;
}

/* NaN for NO_KEY. */
INLINE float key_depth(unsigned long long key)
{
    unsigned bits = (unsigned)(key >> 32);
    return bits_float(bits >> 31 ? bits & ~(1u << 31) : ~bits);
}

INLINE unsigned long long keys_at(const struct keys *keys, long long pixel, int sample)
{
    unsigned long long point = keys->points ? keys->points[pixel] : NO_KEY;
    unsigned long long face = keys->faces ? keys->faces[pixel * keys->samples + sample] : NO_KEY;
    return point < face ? point : face;
}
