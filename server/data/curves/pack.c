/* Packed curves follow one another, each as a header and then its samples. */
#include <string.h>

#include "data/curves/view.h"

struct header {
    char name[CURVE_NAME_SIZE];
    uint64_t count;
};

static size_t packed_size(const struct curve_view *curve)
{
    size_t count = summary_count(&curve->whole);
    return curve->is_array ? 0 : sizeof(struct header) + count * sizeof(struct sample);
}

static void pack_curve(const struct curve_view *curve, uint8_t *to)
{
    struct header header = {.count = summary_count(&curve->whole)};
    memcpy(header.name, curve->name, sizeof header.name);
    to = mempcpy(to, &header, sizeof header);
    for (int i = 0; i < curve->span_count; i++)
        to = mempcpy(to, curve->spans[i].samples, curve->spans[i].count * sizeof(struct sample));
}

struct blob *curves_pack(struct curves *curves, struct error *error)
{
    struct curves_view view = curves_view(curves);
    size_t size = 0, offset = 0;
    for (int i = 0; i < view.count; i++)
        size += packed_size(&view.curves[i]);
    struct blob *packed = blob_create(size, error);
    for (int i = 0; packed && i < view.count; offset += packed_size(&view.curves[i++]))
        if (!view.curves[i].is_array)
            pack_curve(&view.curves[i], packed->data + offset);
    curves_view_release(&view);
    return packed;
}

bool curves_unpack(struct curves *curves, const struct blob *packed, struct error *error)
{
    for (size_t offset = 0; offset < packed->size;) {
        const struct header *header = (const void *)(packed->data + offset);
        if (!curves_append(curves, header->name, (const void *)(header + 1), header->count, error))
            return false;
        offset += sizeof *header + header->count * sizeof(struct sample);
    }
    return true;
}
