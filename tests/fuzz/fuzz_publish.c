/* A publisher's frames, one after another, through to the far corners of their arrays and through
 * the copy that outlasts a crash; or else a parameter's JSON. */
#include <string.h>

#include "base/memory.h"
#include "publish/composition.h"
#include "support.h"

enum { MOST_REGION_BYTES = 4096 };

static void read_corners(const struct array *array)
{
    for (unsigned corner = 0; corner < 1u << array->rank; corner++) {
        const uint8_t *at = array->data;
        for (int i = 0; i < array->rank; i++)
            at += (corner >> i & 1) * (array->axes[i].size - 1) * array->axes[i].stride;
        const volatile uint8_t *bytes = at;
        (void)(bytes[0] + bytes[element_bytes(array->element) - 1]);
    }
}

static void read_frame(const struct frame *frame)
{
    for (int i = 0; i < frame->count; i++) {
        struct parts parts = item_parts(frame->items[i]);
        for (int p = 0; p < parts.count; p++)
            read_corners(&parts.items[p].array);
        parts_release(&parts);
    }
}

/* Each region is allocated at its exact size, and ends in the JSON that follows the description.
 * Returns how many bytes it has taken. */
static size_t take_frame(struct composition *composition, const uint8_t *data, size_t size)
{
    struct error error = {0};
    struct published_frame published = {.is_borrowed = true};
    struct wire_frame *wire = &published.wire;
    memcpy(wire, data, sizeof *wire);
    published.is_on_gpu = wire->sequence & 1;
    size_t text = MIN(wire->info_bytes, size - sizeof *wire);
    for (int r = 0; r < WIRE_REGIONS; r++) {
        size_t bytes = wire->regions[r].bytes %= MOST_REGION_BYTES + 1;
        if (!bytes)
            continue;
        uint8_t *memory = memory_zeroed(1, bytes);
        memcpy(memory + bytes - MIN(text, bytes), data + sizeof *wire, MIN(text, bytes));
        published.regions[r] = blob_wrap(memory, bytes, free, memory);
    }
    if (!published_frame_open(&published, &error) ||
        !composition_update(composition, &published, &error))
        fuzz_check_error(&error);
    published_frame_release(&published);
    return sizeof *wire + text;
}

static void take_frames(const uint8_t *data, size_t size)
{
    struct composition composition = {0};
    struct error error = {0};
    for (size_t at = 0; size - at >= sizeof(struct wire_frame);)
        at += take_frame(&composition, data + at, size - at);
    struct frame *frame = composition_frame(&composition);
    struct blob *packed = composition_pack(&composition, &error);
    struct frame *kept = composition_unpack(packed, &error);
    REQUIRE(kept && kept->count == frame->count && kept->step == frame->step);
    composition_clear(&composition);
    blob_unref(packed);
    read_frame(frame);
    read_frame(kept);
    frame_unref(frame);
    frame_unref(kept);
}

static void take_declaration(const json_t *description)
{
    struct param_list list = {0};
    struct error error = {0};
    if (param_list_declare(&list, description, &error)) {
        json_decref(param_describe(list.items));
        json_decref(param_write(list.items, &list.items->initial));
    } else {
        fuzz_check_error(&error);
    }
    param_list_clear(&list);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    json_t *json = json_loadb((const char *)data, size, 0, NULL);
    if (json)
        take_declaration(json);
    else
        take_frames(data, size);
    json_decref(json);
    return 0;
}
