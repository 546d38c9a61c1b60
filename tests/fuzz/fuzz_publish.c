/* A publisher's description of a frame, through to the far corners of its arrays, or else its JSON.
 */
#include <string.h>

#include "base/memory.h"
#include "data/geometry.h"
#include "publish/published_frame.h"
#include "support.h"

enum { SLOT_BYTES = 4096 };

static void read_corners(const struct array *array)
{
    for (unsigned corner = 0; array && corner < 1u << array->rank; corner++) {
        const uint8_t *at = array->data;
        for (int i = 0; i < array->rank; i++)
            at += (corner >> i & 1) * (array->axes[i].size - 1) * array->axes[i].stride;
        const volatile uint8_t *bytes = at;
        REQUIRE(bytes[0] == 0 && bytes[element_bytes(array->element) - 1] == 0);
    }
}

static void take_frame(const uint8_t *data)
{
    struct error error = {0};
    struct wire_frame wire;
    memcpy(&wire, data, sizeof wire);
    uint8_t *bytes = memory_zeroed(1, SLOT_BYTES);
    struct blob *memory = blob_wrap(bytes, SLOT_BYTES, free, bytes);
    enum frame_place place = wire.sequence & 1 ? IN_DEVICE_SLOT : IN_HOST_SLOT;
    struct frame *frame = published_frame_open(&wire, memory, place, 0, &error);
    if (!frame) {
        fuzz_check_error(&error);
    } else if (frame->items[0]->array) {
        read_corners(frame->items[0]->array);
    } else {
        read_corners(&frame->items[0]->geometry->positions);
        read_corners(geometry_attribute(frame->items[0]->geometry, ATTRIBUTE_COLOUR));
        read_corners(geometry_attribute(frame->items[0]->geometry, ATTRIBUTE_VALUE));
    }
    frame_unref(frame);
    blob_unref(memory);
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
    else if (size >= sizeof(struct wire_frame))
        take_frame(data);
    json_decref(json);
    return 0;
}
