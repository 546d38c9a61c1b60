#include "publish/composition.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"

enum {
    /* A new layer may overtake the removal of the one that made room for it. */
    MOST_MEMBERS = 1 + 2 * WIRE_MOST_LAYERS,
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

void composition_clear(struct composition *composition)
{
    for (int i = 0; i < composition->count; i++)
        published_frame_release(&composition->members[i]);
    free(composition->members);
    *composition = (struct composition){0};
}
