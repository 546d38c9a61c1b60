/* How a kernel sees an image. Row 0 is the top, in every home. */
#pragma once

#include "kernels/half.h"
#include "kernels/shape.h"

struct plane {
    struct shape shape;
    unsigned char *data; /* linear memory aligned to 16 bytes, or NULL for a GL texture */
    long long pitch;     /* bytes from one row of `data` to the next */
    /* A GL texture, as CUDA objects. Its bottom row is first, and three channels take four. */
    unsigned long long surface, texture;
};

/* What 1.0 is stored as. */
INLINE float sample_scale(enum sample_type type)
{
    return type == SAMPLE_U8 ? 255.0f : type == SAMPLE_U16 ? 65535.0f : 1.0f;
}

INLINE unsigned sample_quantize(float value, float scale)
{
    return (unsigned)(int)(clamp_float(value, 0, 1) * scale + 0.5f);
}

INLINE float sample_load(const unsigned char *row, int index, enum sample_type type)
{
    switch (type) {
    case SAMPLE_U8:
        return (float)row[index] / 255.0f;
    case SAMPLE_U16:
        return (float)((const unsigned short *)row)[index] / 65535.0f;
    case SAMPLE_F16:
        return half_to_float(((const unsigned short *)row)[index]);
    default:
        return ((const float *)row)[index];
    }
}

/* The bits that `value` is stored as. */
INLINE unsigned sample_encode(float value, enum sample_type type)
{
    return type == SAMPLE_F32   ? float_bits(value)
           : type == SAMPLE_F16 ? float_to_half(value)
                                : sample_quantize(value, sample_scale(type));
}

INLINE void sample_store(unsigned char *row, int index, enum sample_type type, float value)
{
    if (type == SAMPLE_U8)
        row[index] = (unsigned char)sample_encode(value, type);
    else if (type == SAMPLE_F32)
        ((float *)row)[index] = value;
    else
        ((unsigned short *)row)[index] = (unsigned short)sample_encode(value, type);
}

#ifdef __CUDACC__
INLINE vec4 texture_load(const struct plane *plane, int x, int y)
{
    float4 texel = tex2D<float4>(plane->texture, x + 0.5f, plane->shape.height - y - 0.5f);
    int channels = plane->shape.channels;
    if (channels == 1)
        return vec4_of(texel.x, texel.x, texel.x, 1);
    return vec4_of(texel.x, texel.y, channels > 2 ? texel.z : 0, channels > 3 ? texel.w : 1);
}

INLINE void surface_store(const struct plane *plane, int x, int y, vec4 value)
{
    enum sample_type type = plane->shape.type;
    int channels = plane->shape.channels;
    unsigned r = sample_encode(value[0], type), g = sample_encode(value[1], type);
    unsigned b = sample_encode(value[2], type);
    unsigned a = sample_encode(channels == 4 ? value[3] : 1, type);
    int sample_bytes = type == SAMPLE_U8 ? 1 : type == SAMPLE_F32 ? 4 : 2;
    uint4 words = sample_bytes == 1   ? make_uint4(r | g << 8 | b << 16 | a << 24, 0, 0, 0)
                  : sample_bytes == 2 ? make_uint4(r | g << 16, b | a << 16, 0, 0)
                                      : make_uint4(r, g, b, a);
    int bytes = sample_bytes * (channels == 3 ? 4 : channels), row = plane->shape.height - 1 - y;
    if (bytes == 1)
        surf2Dwrite((unsigned char)words.x, plane->surface, x, row);
    else if (bytes == 2)
        surf2Dwrite((unsigned short)words.x, plane->surface, 2 * x, row);
    else if (bytes == 4)
        surf2Dwrite(words.x, plane->surface, 4 * x, row);
    else if (bytes == 8)
        surf2Dwrite(make_uint2(words.x, words.y), plane->surface, 8 * x, row);
    else
        surf2Dwrite(words, plane->surface, 16 * x, row);
}
#endif

/* Integers read as 0..1, one channel as (v, v, v, 1), and two as (x, y, 0, 1). */
INLINE vec4 plane_load(const struct plane *plane, int x, int y)
{
#ifdef __CUDACC__
    if (!plane->data)
        return texture_load(plane, x, y);
#endif
    const unsigned char *row = plane->data + y * plane->pitch;
    enum sample_type type = plane->shape.type;
    int channels = plane->shape.channels, at = x * channels;
    float first = sample_load(row, at, type);
    if (channels == 1)
        return vec4_of(first, first, first, 1);
    return vec4_of(first, sample_load(row, at + 1, type),
                   channels > 2 ? sample_load(row, at + 2, type) : 0,
                   channels > 3 ? sample_load(row, at + 3, type) : 1);
}

INLINE vec4 plane_load_clamped(const struct plane *plane, int x, int y)
{
    return plane_load(plane, clamp_int(x, 0, plane->shape.width - 1),
                      clamp_int(y, 0, plane->shape.height - 1));
}

/* Integer formats clamp to 0..1 and round to nearest. */
INLINE void plane_store(const struct plane *plane, int x, int y, vec4 value)
{
#ifdef __CUDACC__
    if (!plane->data) {
        surface_store(plane, x, y, value);
        return;
    }
#endif
    unsigned char *row = plane->data + y * plane->pitch;
    for (int c = 0; c < 4; c++)
        if (c < plane->shape.channels)
            sample_store(row, x * plane->shape.channels + c, plane->shape.type, value[c]);
}
