/* A composition as one blob, which the journal keeps once its program has ended: a header, and then
 * each member's description and regions. */
#include <string.h>

#include "publish/composition.h"

enum { PACKED_ALIGNMENT = 64 };

struct packed_header {
    int64_t step, count;
    double time;
};

static size_t padded(size_t size)
{
    return (size + PACKED_ALIGNMENT - 1) / PACKED_ALIGNMENT * PACKED_ALIGNMENT;
}

/* Only measures, if `to` is NULL. Returns where the next bytes go. */
static size_t write_padded(uint8_t *to, size_t at, const void *bytes, size_t size)
{
    if (to) {
        memcpy(to + at, bytes, size);
        memset(to + at + size, 0, padded(size) - size);
    }
    return at + padded(size);
}

static size_t write_composition(const struct composition *composition, uint8_t *to)
{
    struct packed_header header = {composition->step, composition->count, composition->time};
    size_t at = write_padded(to, 0, &header, sizeof header);
    for (int i = 0; i < composition->count; i++) {
        const struct published_frame *member = &composition->members[i];
        at = write_padded(to, at, &member->wire, sizeof member->wire);
        for (int r = 0; r < WIRE_REGIONS; r++)
            if (member->regions[r])
                at = write_padded(to, at, member->regions[r]->data, member->regions[r]->size);
    }
    return at;
}

struct blob *composition_pack(const struct composition *composition, struct error *error)
{
    struct blob *packed = blob_create(write_composition(composition, NULL), error);
    if (packed)
        write_composition(composition, packed->data);
    return packed;
}

/* Gives the offset of the next `size` bytes, and steps over them. */
static bool step_over(const struct blob *packed, size_t *at, size_t size, size_t *offset,
                      struct error *error)
{
    if (size > packed->size - *at || padded(size) > packed->size - *at)
        return FAIL(error, ERROR_BAD_FILE, "it is cut short");
    *offset = *at;
    *at += padded(size);
    return true;
}

static bool unpack_member(struct composition *composition, struct blob *packed, size_t *at,
                          struct error *error)
{
    struct published_frame member = {0};
    size_t offset;
    if (!step_over(packed, at, sizeof member.wire, &offset, error))
        return false;
    memcpy(&member.wire, packed->data + offset, sizeof member.wire);
    bool ok = true;
    for (int r = 0; ok && r < WIRE_REGIONS; r++) {
        size_t bytes = member.wire.regions[r].bytes;
        if (bytes && (ok = step_over(packed, at, bytes, &offset, error)))
            member.regions[r] = blob_slice(packed, offset, bytes);
    }
    ok = ok && published_frame_open(&member, error) &&
         composition_update(composition, &member, error);
    published_frame_release(&member);
    return ok;
}

struct frame *composition_unpack(struct blob *packed, struct error *error)
{
    struct packed_header header;
    size_t at = 0, offset;
    if (!step_over(packed, &at, sizeof header, &offset, error))
        return NULL;
    memcpy(&header, packed->data + offset, sizeof header);
    struct composition composition = {0};
    bool ok = true;
    for (int64_t i = 0; ok && i < header.count; i++)
        ok = unpack_member(&composition, packed, &at, error);
    composition.step = header.step;
    composition.time = header.time;
    struct frame *frame = ok ? composition_frame(&composition) : NULL;
    composition_clear(&composition);
    return frame;
}
