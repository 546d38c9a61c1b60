#include "images.h"

#include <sanitizer/asan_interface.h>
#include <stdlib.h>

#include "base/bitmap.h"
#include "sources/decoder.h"

static void check_error(const struct error *error)
{
    json_t *message = json_string(error->message);
    if (error->code == ERROR_NONE || json_string_length(message) == 0)
        abort();
    json_decref(message);
}

static void read_picture(const struct array *array, bool is_last)
{
    struct box box = array_whole_box(array);
    for (int i = 0; i < array->rank; i++) {
        if (!strchr("HW", array->layout[i])) {
            box.start[i] = is_last ? box.count[i] - 1 : 0;
            box.count[i] = 1;
        }
    }
    struct array part;
    struct error error = {0};
    if (!array_read(array, &box, &part, &error)) {
        check_error(&error);
        return;
    }
    struct extent extent = array_extent(&part);
    if (__asan_region_is_poisoned((void *)extent.first, extent.size))
        abort();
    array_release(&part);
}

/* Returns the name of the file's last array, or NULL. */
static json_t *decode(struct input *input, const char *name)
{
    struct decoded decoded;
    struct error error = {0};
    if (decode_any(input, NULL, name, &decoded, &error) &&
        array_guess_layout(&decoded.array, &error)) {
        read_picture(&decoded.array, false);
        read_picture(&decoded.array, true);
    } else {
        check_error(&error);
    }
    json_t *last = json_incref(json_array_get(decoded.names, json_array_size(decoded.names) - 1));
    decoded_release(&decoded);
    return last;
}

int fuzz_image_file(const uint8_t *data, size_t size, const char *firsts)
{
    if (size == 0 || !strchr(firsts, data[0]))
        return -1;
    shape_limit_pixels(1 << 20); /* a sparse TIFF may rightly be far larger than its file */
    /* libFuzzer's copy has no slack after it, so a read past the end is seen. */
    struct blob *file = blob_wrap((void *)data, size, NULL, NULL);
    struct input *input = input_from_blob(file);
    json_t *last = decode(input, NULL);
    if (last)
        json_decref(decode(input, json_string_value(last)));
    json_decref(last);
    input_unref(input);
    if (blob_is_shared(file))
        abort();
    blob_unref(file);
    return 0;
}
