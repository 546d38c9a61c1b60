/* A span is a few neighbouring pixels of a row, as floats with each channel apart. Maths written as
 * loops over a span runs in registers on the GPU and as vectors on the CPU, and only loading and
 * storing know about formats:
 *
 *     INLINE void invert(const struct invert_args *args, int x, int y)
 *     {
 *         struct span span;
 *         span_load(&span, &args->from, x, y);
 *         for (int i = 0; i < SPAN; i++)
 *             span.channel[0][i] = 1 - span.channel[0][i];
 *         span_store(&span, &args->to, x, y);
 *     }
 *     SPAN_KERNEL(invert, struct invert_args) */
#pragma once

#include "kernels/kernel.h"
#include "kernels/plane.h"

enum { GPU_SPAN = 4, CPU_SPAN = 128 };

#ifdef __CUDACC__
enum { SPAN = GPU_SPAN };
#else
enum { SPAN = CPU_SPAN };
#endif

#define SPAN_KERNEL(function, Arguments) STEP_KERNEL(function, Arguments, SPAN, GPU_SPAN)

struct span {
    float channel[4][SPAN];
};

/* What lies beyond a plane: its outermost pixel, or a reflection about that pixel. */
enum edge { EDGE_REPEAT, EDGE_MIRROR };

INLINE int edge_fold(int at, int size, enum edge edge)
{
    if (edge == EDGE_REPEAT || size == 1)
        return clamp_int(at, 0, size - 1);
    while (at < 0 || at >= size)
        at = at < 0 ? -at : 2 * (size - 1) - at;
    return at;
}

INLINE vec4 span_get(const struct span *span, int i)
{
    return vec4_of(span->channel[0][i], span->channel[1][i], span->channel[2][i],
                   span->channel[3][i]);
}

INLINE void span_set(struct span *span, int i, vec4 value)
{
    for (int c = 0; c < 4; c++)
        span->channel[c][i] = value[c];
}

/* Fills the channels past the first `channels`, as plane_load() does. */
INLINE void span_widen(struct span *span, int channels)
{
    for (int c = 1; c < 4; c++)
        if (c >= channels)
            for (int i = 0; i < SPAN; i++)
                span->channel[c][i] = c == 3 ? 1 : channels == 1 ? span->channel[0][i] : 0;
}

#ifdef __CUDACC__
#include "kernels/span.cuh"
#else

INLINE unsigned char *plane_address(const struct plane *plane, int x, int y)
{
    return plane->data + y * plane->pitch +
           x * plane->shape.channels * sample_size(plane->shape.type);
}

/* Loads at least the first `count` pixels, from anywhere, in only the plane's own channels. */
void span_load_part(struct span *span, const struct plane *plane, int x, int y, int count,
                    enum edge edge);

/* `x` and `y` are inside the plane. Pixels past its right edge are dropped. */
void span_store(const struct span *span, const struct plane *plane, int x, int y);

#endif

/* Gives what plane_load_clamped() gives. */
INLINE void span_load(struct span *span, const struct plane *plane, int x, int y)
{
    span_load_part(span, plane, x, y, SPAN, EDGE_REPEAT);
#ifndef __CUDACC__
    span_widen(span, plane->shape.channels);
#endif
}
