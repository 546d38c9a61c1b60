#include "publish/composition.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"

enum {
    /* A new layer may overtake the removal of the one that made room for it. */
    MOST_MEMBERS = 1 + 2 * WIRE_MOST_LAYERS,
    PACKED_ALIGNMENT = 64,
};

struct packed_header {
    int64_t step, count;
    double time;
};

static struct published_frame *find(const struct composition *composition, const char *layer)
{
    for (int i = 0; i < composition->count; i++)
        if (strcmp(composition->members[i].wire.layer, layer) == 0)
            return &composition->members[i];
    return NULL;
}

static void drop(struct composition *composition, struct published_frame *member)
{
    published_frame_release(member);
    struct published_frame *end = composition->members + --composition->count;
    memmove(member, member + 1, (size_t)(end - member) * sizeof *member);
}

static struct published_frame *find_flat_picture(const struct composition *composition)
{
    struct published_frame *picture = find(composition, "");
    return picture && !picture->wire.parts[WIRE_DEPTH].rank ? picture : NULL;
}

/* Layers cannot be drawn into a picture that has no depth, so whichever was given last is shown. */
static void drop_outdated_picture(struct composition *composition)
{
    struct published_frame *picture = find_flat_picture(composition);
    for (int i = 0; picture && i < composition->count; i++)
        if (composition->members[i].wire.time > picture->wire.time) {
            drop(composition, picture);
            return;
        }
}

bool composition_hides_layers(const struct composition *composition)
{
    return composition->count > 1 && find_flat_picture(composition);
}

/* A call whose data was on a GPU may arrive after a later one whose data was not. */
static void advance(struct composition *composition, const struct wire_frame *wire)
{
    if (wire->time > composition->time)
        composition->step = wire->step;
    composition->time = fmax(wire->time, nextafter(composition->time, INFINITY));
}

bool composition_update(struct composition *composition, struct published_frame *published,
                        struct error *error)
{
    struct published_frame *member = find(composition, published->wire.layer);
    advance(composition, &published->wire);
    if (published->wire.kind == WIRE_REMOVAL) {
        if (member)
            drop(composition, member);
        published_frame_release(published);
        return true;
    }
    if (!member && composition->count == MOST_MEMBERS) {
        published_frame_release(published);
        return FAIL(error, ERROR_LIMIT, "a stream has at most %d layers", WIRE_MOST_LAYERS);
    }
    if (member) {
        published_frame_release(member);
    } else {
        composition->members =
            memory_resize(composition->members, composition->count + 1, sizeof *member);
        member = &composition->members[composition->count++];
    }
    *member = *published;
    *published = (struct published_frame){0};
    drop_outdated_picture(composition);
    return true;
}

struct frame *composition_frame(const struct composition *composition)
{
    const struct published_frame *picture = find(composition, "");
    struct frame *frame = picture ? frame_copy(picture->frame) : frame_create(0);
    frame->step = composition->step;
    frame->time = composition->time;
    for (int i = 0; i < composition->count; i++)
        if (&composition->members[i] != picture)
            frame_add(frame, item_ref(composition->members[i].frame->items[0]));
    return frame;
}

static size_t padded(size_t size)
{
    return (size + PACKED_ALIGNMENT - 1) / PACKED_ALIGNMENT * PACKED_ALIGNMENT;
}

/* Only measures, if `to` is NULL. Returns where the next bytes go. */
static size_t put(uint8_t *to, size_t at, const void *bytes, size_t size)
{
    if (to) {
        memcpy(to + at, bytes, size);
        memset(to + at + size, 0, padded(size) - size);
    }
    return at + padded(size);
}

static size_t put_all(const struct composition *composition, uint8_t *to)
{
    struct packed_header header = {composition->step, composition->count, composition->time};
    size_t at = put(to, 0, &header, sizeof header);
    for (int i = 0; i < composition->count; i++) {
        const struct published_frame *member = &composition->members[i];
        at = put(to, at, &member->wire, sizeof member->wire);
        for (int r = 0; r < WIRE_REGIONS; r++)
            if (member->regions[r])
                at = put(to, at, member->regions[r]->data, member->regions[r]->size);
    }
    return at;
}

struct blob *composition_pack(const struct composition *composition, struct error *error)
{
    struct blob *packed = blob_create(put_all(composition, NULL), error);
    if (packed)
        put_all(composition, packed->data);
    return packed;
}

/* Gives the offset of the next `size` bytes, and steps over them. */
static bool take(const struct blob *packed, size_t *at, size_t size, size_t *offset,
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
    if (!take(packed, at, sizeof member.wire, &offset, error))
        return false;
    memcpy(&member.wire, packed->data + offset, sizeof member.wire);
    bool ok = true;
    for (int r = 0; ok && r < WIRE_REGIONS; r++) {
        size_t bytes = member.wire.regions[r].bytes;
        if (bytes && (ok = take(packed, at, bytes, &offset, error)))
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
    if (!take(packed, &at, sizeof header, &offset, error))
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

void composition_clear(struct composition *composition)
{
    for (int i = 0; i < composition->count; i++)
        published_frame_release(&composition->members[i]);
    free(composition->members);
    *composition = (struct composition){0};
}
