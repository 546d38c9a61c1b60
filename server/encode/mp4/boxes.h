/* What the files of this folder share. The boxes are those of ISO/IEC 14496-12 and 14496-15. */
#pragma once

#include <glib.h>
#include <string.h>

#include "encode/mp4.h"

enum { TRACK_ID = 1 };

struct index_entry {
    uint64_t offset;
    uint32_t size, duration;
    bool is_key_frame;
};

struct mp4_muxer {
    struct mp4_track track;
    GBytes *sps, *pps; /* the first picture's */
    bool has_other_parameter_sets;
    int64_t origin, duration;
    uint32_t count;
    uint64_t size; /* of all that has been written */
    GArray *index; /* or NULL */
};

static inline void store(uint8_t *to, int size, uint64_t number)
{
    for (int i = size - 1; i >= 0; i--, number >>= 8)
        to[i] = number;
}

/* Big-endian. Zeros come before a number in a field of more than eight bytes. */
static inline void put(GByteArray *out, int size, uint64_t number)
{
    g_byte_array_set_size(out, out->len + size);
    store(out->data + out->len - size, size, number);
}

static inline void put_text(GByteArray *out, const char *text)
{
    g_byte_array_append(out, (const uint8_t *)text, strlen(text));
}

static inline size_t begin_box(GByteArray *out, const char *type)
{
    put(out, 4, 0);
    put_text(out, type);
    return out->len - 8;
}

static inline size_t end_box(GByteArray *out, size_t start)
{
    store(out->data + start, 4, out->len - start);
    return SIZE_MAX;
}

#define BOX_FROM(start, out, type)                                                                 \
    for (size_t start = begin_box(out, type); (start) != SIZE_MAX; (start) = end_box(out, start))

/* The statement that follows writes the box's content. */
#define BOX(out, type) BOX_FROM(G_PASTE(start, __LINE__), out, type)

static inline void put_version(GByteArray *out, int version, int flags)
{
    put(out, 4, (uint32_t)version << 24 | flags);
}

/* The content of the movie box. With a NULL `index` it announces fragments, and has no duration. */
void mp4_put_movie(GByteArray *out, const struct mp4_muxer *muxer, const GArray *index);
