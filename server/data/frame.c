#include "data/frame.h"

#include "base/memory.h"
#include "data/array.h"
#include "data/geometry.h"

struct frame *frame_create(int64_t step)
{
    struct frame *frame = NEW(struct frame);
    frame->step = step;
    frame->references = 1;
    return frame;
}

static struct item *add_item(struct frame *frame, const char *name, enum data_kind kind)
{
    frame->items = memory_resize(frame->items, frame->count + 1, sizeof *frame->items);
    struct item *item = &frame->items[frame->count++];
    item->kind = kind;
    text_print(item->name, sizeof item->name, "%s", name);
    return item;
}

void frame_add_array(struct frame *frame, const char *name, struct array *array)
{
    struct item *item = add_item(frame, name, DATA_ARRAY);
    item->array = NEW(struct array);
    *item->array = *array;
    *array = (struct array){0};
}

void frame_add_geometry(struct frame *frame, const char *name, struct geometry *geometry)
{
    add_item(frame, name, DATA_GEOMETRY)->geometry = geometry;
}

const struct item *frame_find(const struct frame *frame, enum data_kind kind)
{
    for (int i = 0; frame && i < frame->count; i++)
        if (frame->items[i].kind == kind)
            return &frame->items[i];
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
    for (int i = 0; i < frame->count; i++) {
        struct item *item = &frame->items[i];
        if (item->kind == DATA_GEOMETRY) {
            geometry_unref(item->geometry);
        } else {
            array_release(item->array);
            free(item->array);
        }
    }
    free(frame->items);
    free(frame);
}
