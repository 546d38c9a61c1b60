/* How a kernel sees an image. Row 0 is the top, in every home. */
#pragma once

#include "kernels/half.h"
#include "kernels/shape.h"

struct plane {
    struct shape shape;
    unsigned char *data; /* linear memory aligned to 16 bytes, or NULL for a GL texture */
    long long pitch;     /* bytes from one row of `data` to the next; a multiple of a sample's */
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

INLINE int sample_size(enum sample_type type)
{
    return type == SAMPLE_U8 ? 1 : type == SAMPLE_F32 ? 4 : 2;
}

/* `value` / `scale`, correctly rounded. The GPU divides slowly, so it multiplies by the reciprocal
 * in two parts, which gives the same for every 8- and 16-bit integer. */
INLINE float sample_normalize(unsigned value, double scale)
{
#ifdef __CUDACC__
    float high = (float)(1 / scale), low = (float)(1 / scale - high);
    return fmaf((float)value, high, (float)value * low);
#else
    return (float)(int)value / (float)scale;
#endif
}

/* The value that `bits` stand for. */
INLINE float sample_decode(unsigned bits, enum sample_type type)
{
    return type == SAMPLE_U8    ? sample_normalize(bits, 255)
           : type == SAMPLE_U16 ? sample_normalize(bits, 65535)
           : type == SAMPLE_F16 ? half_to_float((unsigned short)bits)
                                : bits_float(bits);
}

INLINE float sample_load(const unsigned char *row, int index, enum sample_type type)
{
    switch (type) {
    case SAMPLE_U8:
        return sample_decode(row[index], SAMPLE_U8);
    case SAMPLE_U16:
        return sample_decode(((const unsigned short *)row)[index], SAMPLE_U16);
    case SAMPLE_F16:
        return sample_decode(((const unsigned short *)row)[index], SAMPLE_F16);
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

/* Four samples as they lie in memory. */
INLINE uint4 texel_encode(vec4 value, enum sample_type type)
{
    unsigned r = sample_encode(value[0], type), g = sample_encode(value[1], type);
    unsigned b = sample_encode(value[2], type), a = sample_encode(value[3], type);
    return type == SAMPLE_U8    ? make_uint4(r | g << 8 | b << 16 | a << 24, 0, 0, 0)
           : type == SAMPLE_F32 ? make_uint4(r, g, b, a)
                                : make_uint4(r | g << 16, b | a << 16, 0, 0);
}

INLINE void surface_store(const struct plane *plane, int x, int y, vec4 value)
{
    int channels = plane->shape.channels, row = plane->shape.height - 1 - y;
    value[3] = channels == 4 ? value[3] : 1;
    uint4 words = texel_encode(value, plane->shape.type);
    int bytes = sample_size(plane->shape.type) * (channels == 3 ? 4 : channels);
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

/* Whether each pixel is four samples that one instruction can move. */
INLINE bool plane_has_texels(const struct plane *plane)
{
    return plane->shape.channels == 4 &&
           (plane->pitch & (4 * sample_size(plane->shape.type) - 1)) == 0;
}

INLINE vec4 texel_load(const unsigned char *row, int x, enum sample_type type)
{
    if (type == SAMPLE_F32) {
        float4 texel = ((const float4 *)row)[x];
        return vec4_of(texel.x, texel.y, texel.z, texel.w);
    }
    if (type == SAMPLE_U8) {
        uchar4 bits = ((const uchar4 *)row)[x];
        return vec4_of(sample_decode(bits.x, type), sample_decode(bits.y, type),
                       sample_decode(bits.z, type), sample_decode(bits.w, type));
    }
    ushort4 bits = ((const ushort4 *)row)[x];
    return vec4_of(sample_decode(bits.x, type), sample_decode(bits.y, type),
                   sample_decode(bits.z, type), sample_decode(bits.w, type));
}

INLINE void texel_store(unsigned char *row, int x, enum sample_type type, vec4 value)
{
    uint4 words = texel_encode(value, type);
    if (type == SAMPLE_U8)
        ((unsigned *)row)[x] = words.x;
    else if (type == SAMPLE_F32)
        ((uint4 *)row)[x] = words;
    else
        ((uint2 *)row)[x] = make_uint2(words.x, words.y);
}
#endif

/* Integers read as 0..1, one channel as (v, v, v, 1), and two as (x, y, 0, 1). */
INLINE vec4 plane_load(const struct plane *plane, int x, int y)
{
#ifdef __CUDACC__
    if (!plane->data)
        return texture_load(plane, x, y);
    if (plane_has_texels(plane))
        return texel_load(plane->data + y * plane->pitch, x, plane->shape.type);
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
    if (plane_has_texels(plane)) {
        texel_store(plane->data + y * plane->pitch, x, plane->shape.type, value);
        return;
    }
#endif
    unsigned char *row = plane->data + y * plane->pitch;
    for (int c = 0; c < 4; c++)
        if (c < plane->shape.channels)
            sample_store(row, x * plane->shape.channels + c, plane->shape.type, value[c]);
}

/* Calls an INLINE function(..., channels, type) with the shape's format as constants, so that each
 * format gets code with no choices left in it. */
#define WITH_FORMAT(shape, function, ...)                                                          \
    do {                                                                                           \
        switch ((shape).type * 4 + (shape).channels) {                                             \
            FORMAT_CASES(SAMPLE_U8, function, __VA_ARGS__)                                         \
            FORMAT_CASES(SAMPLE_U16, function, __VA_ARGS__)                                        \
            FORMAT_CASES(SAMPLE_F16, function, __VA_ARGS__)                                        \
            FORMAT_CASES(SAMPLE_F32, function, __VA_ARGS__)                                        \
        default:                                                                                   \
            __builtin_unreachable();                                                               \
        }                                                                                          \
    } while (0)

// clang-format off
#define FORMAT_CASES(type, function, ...)                                                          \
    case (type) * 4 + 1: function(__VA_ARGS__, 1, type); break;                                    \
    case (type) * 4 + 2: function(__VA_ARGS__, 2, type); break;                                    \
    case (type) * 4 + 3: function(__VA_ARGS__, 3, type); break;                                    \
    case (type) * 4 + 4: function(__VA_ARGS__, 4, type); break;
// clang-format on
