#include "sinks/arrival.h"

#include "base/memory.h"

/* Jansson's values take several times the room of their text. */
enum { BYTES_PER_JSON_CHARACTER = 8 };

static void measure_item(struct arrival *arrival, const struct item *item)
{
    struct parts parts = item_parts(item);
    arrival->arrays =
        memory_resize(arrival->arrays, arrival->array_count + parts.count, sizeof *arrival->arrays);
    for (int i = 0; i < parts.count; i++) {
        const struct array *array = &parts.items[i].array;
        size_t bytes = array->residence == ARRAY_UNREAD ? 0 : array_extent(array).size;
        arrival->arrays[arrival->array_count++] =
            (struct array_size){array->version, bytes + sizeof *array};
    }
    parts_release(&parts);
}

struct arrival *arrival_create(struct frame *frame)
{
    struct arrival *arrival = NEW(struct arrival);
    *arrival = (struct arrival){.stamp = {frame->step, frame->time},
                                .other_bytes = sizeof *arrival + sizeof *frame,
                                .references = 1,
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .frame = frame_ref(frame)};
    for (int i = 0; i < frame->count; i++)
        measure_item(arrival, frame->items[i]);
    if (frame->info)
        arrival->other_bytes +=
            BYTES_PER_JSON_CHARACTER * json_dumpb(frame->info, NULL, 0, JSON_COMPACT);
    return arrival;
}

struct arrival *arrival_ref(struct arrival *arrival)
{
    if (arrival)
        arrival->references++;
    return arrival;
}

void arrival_unref(struct arrival *arrival)
{
    if (!arrival || --arrival->references > 0)
        return;
    frame_unref(arrival->frame);
    free(arrival->arrays);
    free(arrival);
}

struct frame *arrival_frame(struct arrival *arrival)
{
    pthread_mutex_lock(&arrival->lock);
    struct frame *frame = frame_ref(arrival->frame);
    pthread_mutex_unlock(&arrival->lock);
    return frame;
}

void arrival_replace_frame(struct arrival *arrival, struct frame *copy)
{
    pthread_mutex_lock(&arrival->lock);
    struct frame *original = arrival->frame;
    arrival->frame = copy;
    pthread_mutex_unlock(&arrival->lock);
    frame_unref(original);
}

static bool has_array(const struct arrival *arrival, uint64_t version)
{
    for (int i = 0; arrival && i < arrival->array_count; i++)
        if (arrival->arrays[i].version == version)
            return true;
    return false;
}

size_t arrival_bytes(const struct arrival *arrival, const struct arrival *other)
{
    size_t bytes = arrival->other_bytes;
    for (int i = 0; i < arrival->array_count; i++)
        if (!has_array(other, arrival->arrays[i].version))
            bytes += arrival->arrays[i].bytes;
    return bytes;
}
