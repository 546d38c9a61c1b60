/* The CPU's half of span.h: a vectorised loop for each format. */
#include "kernels/span.h"

INLINE void unpack(struct span *restrict span, int first, int end,
                   const unsigned char *restrict from, int channels, enum sample_type type)
{
    for (int i = 0; i < end - first; i++)
        for (int c = 0; c < channels; c++)
            span->channel[c][first + i] = sample_load(from, i * channels + c, type);
}

INLINE void pack(const struct span *restrict span, int count, unsigned char *restrict to,
                 int channels, enum sample_type type)
{
    for (int i = 0; i < count; i++)
        for (int c = 0; c < channels; c++)
            sample_store(to, i * channels + c, type, span->channel[c][i]);
}

static void load_outside(struct span *span, const struct plane *plane, int x, int y, int first,
                         int end, enum edge edge)
{
    int last_column = -1;
    vec4 value = {0};
    for (int i = first; i < end; i++) {
        int column = edge_fold(x + i, plane->shape.width, edge);
        if (column != last_column)
            value = plane_load(plane, column, y);
        span_set(span, i, value);
        last_column = column;
    }
}

VECTORISED void span_load_part(struct span *span, const struct plane *plane, int x, int y,
                               int count, enum edge edge)
{
    int first = clamp_int(-x, 0, count), end = clamp_int(plane->shape.width - x, first, count);
    y = edge_fold(y, plane->shape.height, edge);
    if (first < end)
        WITH_FORMAT(plane->shape, unpack, span, first, end, plane_address(plane, x + first, y));
    if (end - first < count) {
        load_outside(span, plane, x, y, 0, first, edge);
        load_outside(span, plane, x, y, end, count, edge);
    }
}

VECTORISED void span_store(const struct span *span, const struct plane *plane, int x, int y)
{
    int count = clamp_int(plane->shape.width - x, 0, SPAN);
    WITH_FORMAT(plane->shape, pack, span, count, plane_address(plane, x, y));
}
