/* The GPU's half of span.h. Four pixels of any format are a whole number of words, so a span that
 * is aligned moves in at most four instructions. */
#pragma once

/* The plane's `data` is not NULL. */
INLINE bool span_is_aligned(const struct plane *plane, int x)
{
    int word_bytes = GPU_SPAN * sample_size(plane->shape.type);
    int channels = plane->shape.channels;
    word_bytes = min(channels == 3 ? word_bytes : word_bytes * channels, 16);
    return x % GPU_SPAN == 0 && x >= 0 && x + GPU_SPAN <= plane->shape.width &&
           (plane->pitch & (word_bytes - 1)) == 0;
}

INLINE void span_unpack(struct span *span, const unsigned char *row, int x, int channels,
                        enum sample_type type)
{
    int size = sample_size(type), count = channels * size;
    const unsigned *from = (const unsigned *)(row + x * count);
    unsigned words[16];
#pragma unroll
    for (int i = 0; i < count; i += count % 4 == 0 ? 4 : count % 2 == 0 ? 2 : 1) {
        if (count % 4 == 0) {
            uint4 four = __ldg((const uint4 *)(from + i));
            words[i] = four.x, words[i + 1] = four.y, words[i + 2] = four.z, words[i + 3] = four.w;
        } else if (count % 2 == 0) {
            uint2 two = __ldg((const uint2 *)(from + i));
            words[i] = two.x, words[i + 1] = two.y;
        } else {
            words[i] = __ldg(from + i);
        }
    }
#pragma unroll
    for (int i = 0; i < SPAN * channels; i++) {
        unsigned bits = words[i * size / 4] >> i * size % 4 * 8 & ~0u >> (32 - 8 * size);
        span->channel[i % channels][i / channels] = sample_decode(bits, type);
    }
    span_widen(span, channels);
}

INLINE void span_pack(const struct span *span, unsigned char *row, int x, int channels,
                      enum sample_type type)
{
    int size = sample_size(type), count = channels * size;
    unsigned *to = (unsigned *)(row + x * count);
    unsigned words[16] = {};
#pragma unroll
    for (int i = 0; i < SPAN * channels; i++)
        words[i * size / 4] |= sample_encode(span->channel[i % channels][i / channels], type)
                               << i * size % 4 * 8;
#pragma unroll
    for (int i = 0; i < count; i += count % 4 == 0 ? 4 : count % 2 == 0 ? 2 : 1) {
        if (count % 4 == 0)
            *(uint4 *)(to + i) = make_uint4(words[i], words[i + 1], words[i + 2], words[i + 3]);
        else if (count % 2 == 0)
            *(uint2 *)(to + i) = make_uint2(words[i], words[i + 1]);
        else
            to[i] = words[i];
    }
}

/* Here it is no dearer to load all pixels and all four channels. */
INLINE void span_load_part(struct span *span, const struct plane *plane, int x, int y, int,
                           enum edge edge)
{
    y = edge_fold(y, plane->shape.height, edge);
    if (plane->data && span_is_aligned(plane, x)) {
        WITH_FORMAT(plane->shape, span_unpack, span, plane->data + y * plane->pitch, x);
        return;
    }
#pragma unroll
    for (int i = 0; i < SPAN; i++)
        span_set(span, i, plane_load(plane, edge_fold(x + i, plane->shape.width, edge), y));
}

INLINE void span_store(const struct span *span, const struct plane *plane, int x, int y)
{
    if (plane->data && span_is_aligned(plane, x)) {
        WITH_FORMAT(plane->shape, span_pack, span, plane->data + y * plane->pitch, x);
        return;
    }
#pragma unroll
    for (int i = 0; i < SPAN; i++)
        if (x + i < plane->shape.width)
            plane_store(plane, x + i, y, span_get(span, i));
}
