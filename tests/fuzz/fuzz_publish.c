/* A publisher's description of a frame, through to the pixels that it makes, or else its JSON. */
#include <string.h>

#include "base/memory.h"
#include "publish/loan.h"
#include "support.h"

enum { SLOT_BYTES = 4096, MOST_PIXELS = 1 << 16 };

static void take_frame(const uint8_t *data)
{
    static struct gpu *gpu;
    struct error error = {0};
    if (!gpu)
        REQUIRE(gpu = gpu_open(&(struct gpu_options){.backend = BACKEND_CPU}, &error));
    struct wire_frame frame;
    memcpy(&frame, data, sizeof frame);
    uint8_t *bytes = memory_zeroed(1, SLOT_BYTES);
    struct blob *memory = blob_wrap(bytes, SLOT_BYTES, free, bytes);
    struct loan loan;
    struct image *image = NULL;
    /* On the CPU back end, device memory is the host's, so both ways can be taken. */
    if (!loan_open(&loan, &frame, memory, frame.sequence & 1, &error))
        fuzz_check_error(&error);
    else if (loan.shape.width * loan.shape.height <= MOST_PIXELS)
        REQUIRE(loan_unpack(&loan, gpu, &image, &error));
    image_free(&image);
    loan_release(&loan);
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
