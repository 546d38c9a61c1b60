#include "data/frame.h"

#include <string.h>
#include <time.h>

#include "base/memory.h"
#include "data/geometry.h"

struct frame *frame_create(int64_t step)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    struct frame *frame = NEW(struct frame);
    frame->step = step;
    frame->time = (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
    frame->references = 1;
    return frame;
}

struct frame *frame_copy(const struct frame *frame)
{
    struct frame *copy = frame_create(frame->step);
    copy->time = frame->time;
    copy->is_flushed = frame->is_flushed;
    copy->info = json_incref(frame->info);
    for (int i = 0; i < frame->count; i++)
        frame_add(copy, item_ref(frame->items[i]));
    return copy;
}

static bool replaces(const struct item *item, const struct item *old)
{
    if (!item_role_is_layer(item->role))
        return old->role == item->role;
    return item_role_is_layer(old->role) && strcmp(old->name, item->name) == 0;
}

void frame_add(struct frame *frame, struct item *item)
{
    for (int i = 0; i < frame->count; i++)
        if (replaces(item, frame->items[i])) {
            item_unref(frame->items[i]);
            frame->items[i] = item;
            return;
        }
    frame->items = memory_resize(frame->items, frame->count + 1, sizeof *frame->items);
    frame->items[frame->count++] = item;
}

void frame_add_array(struct frame *frame, const char *name, struct array *array)
{
    frame_add(frame, item_from_array(name, ITEM_PICTURE, array));
}

void frame_add_geometry(struct frame *frame, const char *name, struct geometry *geometry)
{
    enum item_role role = geometry->corner_count == 3   ? ITEM_MESH
                          : geometry->corner_count == 2 ? ITEM_LINES
                                                        : ITEM_POINTS;
    frame_add(frame, item_from_geometry(name, role, geometry));
}

void frame_remove(struct frame *frame, const struct item *item)
{
    for (int i = 0; i < frame->count; i++)
        if (frame->items[i] == item) {
            item_unref(frame->items[i]);
            memmove(frame->items + i, frame->items + i + 1,
                    (--frame->count - i) * sizeof *frame->items);
            return;
        }
}

const struct item *frame_find_role(const struct frame *frame, enum item_role role)
{
    for (int i = 0; frame && i < frame->count; i++)
        if (frame->items[i]->role == role)
            return frame->items[i];
    return NULL;
}

const struct item *frame_find_layer(const struct frame *frame, const char *name)
{
    for (int i = 0; frame && i < frame->count; i++)
        if (item_role_is_layer(frame->items[i]->role) && strcmp(frame->items[i]->name, name) == 0)
            return frame->items[i];
    return NULL;
}

const struct item *frame_find(const struct frame *frame, enum data_kind kind)
{
    if (kind != DATA_GEOMETRY)
        return kind == DATA_ARRAY ? frame_find_role(frame, ITEM_PICTURE) : NULL;
    for (int i = 0; frame && i < frame->count; i++)
        if (frame->items[i]->geometry)
            return frame->items[i];
    return NULL;
}

struct frame *frame_ref(struct frame *frame)
{
    if (frame)
        frame->references++;
    return frame;
}

void frame_unref(struct frame *frame)
{
    if (!frame || --frame->references > 0)
        return;
    for (int i = 0; i < frame->count; i++)
        item_unref(frame->items[i]);
    free(frame->items);
    json_decref(frame->info);
    free(frame);
}
