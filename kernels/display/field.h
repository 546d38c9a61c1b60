/* What the display's kernels read: one plane, or a plane for each of up to three channels. */
#pragma once

#include "kernels/display/reading.h"

enum { FIELD_MAX_PLANES = 3 };

/* Marks a float that is no data. As a NaN it has no say in ranges or histograms. */
#define MISSING_BITS 0x7fc0abcdu

/* The pixels from this column and this row on. */
struct corner {
    int left, top;
};

struct field {
    struct plane plane;
    int plane_count;
    unsigned char *other_planes[FIELD_MAX_PLANES - 1]; /* the data of the second and the third */
    struct reading reading;
    const struct anchor *anchor; /* NULL where samples are the values */
    bool has_missing;            /* its planes have one channel of floats */
    struct corner empty;         /* the cells of a grid that hold no picture */
};

INLINE int field_channels(const struct field *field)
{
    return field->plane_count > 1 ? field->plane_count : field->plane.shape.channels;
}

INLINE struct plane field_plane(const struct field *field, int index)
{
    struct plane plane = field->plane;
    if (index > 0)
        plane.data = field->other_planes[index - 1];
    return plane;
}

INLINE struct anchor field_anchor(const struct field *field)
{
    struct anchor none = {0, 1, 0};
    return field->anchor ? *field->anchor : none;
}

INLINE bool is_missing(float sample)
{
    return float_bits(sample) == MISSING_BITS;
}

/* Gives what plane_load() would give, were the planes interleaved. */
INLINE vec4 field_load_pixel(const struct field *field, int x, int y)
{
    if (field->plane_count == 1)
        return plane_load(&field->plane, x, y);
    vec4 pixel = vec4_of(0, 0, 0, 1);
    enum sample_type type = field->plane.shape.type;
    UNROLLED
    for (int c = 0; c < FIELD_MAX_PLANES; c++) {
        const unsigned char *row = field_plane(field, c).data + y * field->plane.pitch;
        if (c < field->plane_count)
            pixel[c] = type == SAMPLE_F32 ? ((const float *)row)[x] : sample_load(row, x, type);
    }
    return pixel;
}

#ifdef __CUDACC__
/* With no choice between the loads of a float tensor's planes, they are all in flight at once. */
INLINE void field_load_planes(struct span *span, const struct field *field, int x, int y)
{
    const struct plane *plane = &field->plane;
    y = clamp_int(y, 0, plane->shape.height - 1);
    if (plane->shape.type == SAMPLE_F32 && field->plane_count == 3 && span_is_aligned(plane, x)) {
        UNROLLED
        for (int c = 0; c < 3; c++) {
            float4 four = __ldg((const float4 *)(field_plane(field, c).data + y * plane->pitch) +
                                x / GPU_SPAN);
            float *to = span->channel[c];
            to[0] = four.x, to[1] = four.y, to[2] = four.z, to[3] = four.w;
        }
        span_widen(span, 3);
        return;
    }
    UNROLLED
    for (int i = 0; i < SPAN; i++)
        span_set(span, i, field_load_pixel(field, clamp_int(x + i, 0, plane->shape.width - 1), y));
}
#else
INLINE void field_load_planes(struct span *span, const struct field *field, int x, int y)
{
    span_load_part(span, &field->plane, x, y, SPAN, EDGE_REPEAT);
    for (int c = 1; c < field->plane_count; c++) {
        struct plane plane = field_plane(field, c);
        struct span other;
        span_load_part(&other, &plane, x, y, SPAN, EDGE_REPEAT);
        memcpy(span->channel[c], other.channel[0], sizeof other.channel[0]);
    }
    span_widen(span, field->plane_count);
}
#endif

/* Gives what span_load() would give. */
INLINE void field_load(struct span *span, const struct field *field, int x, int y)
{
    if (field->plane_count == 1)
        span_load(span, &field->plane, x, y);
    else
        field_load_planes(span, field, x, y);
}
