/* What decoders share. */
#include "sources/decoder.h"

#include "base/bitmap.h"
#include "base/memory.h"
#include "data/geometry.h"

void decoded_release(struct decoded *decoded)
{
    array_release(&decoded->array);
    geometry_unref(decoded->geometry);
    json_decref(decoded->names);
    *decoded = (struct decoded){0};
}

static int find_name(const struct decoded *out, const char *name)
{
    for (size_t i = 0; i < json_array_size(out->names); i++)
        if (strcmp(json_string_value(json_array_get(out->names, i)), name) == 0)
            return (int)i;
    return -1;
}

bool decoded_add_name(struct decoded *out, const char *name, struct error *error)
{
    size_t count = json_array_size(out->names);
    if (count == DECODED_MAX_NAMES)
        return FAIL(error, ERROR_LIMIT, "the file has more than %d arrays", DECODED_MAX_NAMES);
    char valid[PARAM_TEXT_SIZE];
    text_print(valid, sizeof valid, "%s", name);
    if (!valid[0] || find_name(out, valid) >= 0)
        text_print(valid, sizeof valid, "%.200s#%zu", name, count);
    out->names = out->names ? out->names : json_array();
    json_array_append_new(out->names, json_string(valid));
    return true;
}

bool decoded_choose(struct decoded *out, const char *name, int usual, struct error *error)
{
    out->chosen = name ? find_name(out, name) : usual;
    return out->chosen >= 0 || FAIL(error, ERROR_BAD_FILE, "it has no array called \"%s\"", name);
}

static bool check_bands(struct shape shape, int bands, struct error *error)
{
    return (int64_t)shape.width * shape.height * howmany(bands, 4) <= shape_most_pixels() ||
           FAIL(error, ERROR_LIMIT,
                "an image of %dx%d with %d bands is past the limit of %d pixels of four bands "
                "(--max-pixels)",
                shape.width, shape.height, bands, shape_most_pixels());
}

bool picture_describe(struct array *array, enum element element, int64_t width, int64_t height,
                      int channels, struct error *error)
{
    struct shape shape = {(int)MIN(width, INT32_MAX), (int)MIN(height, INT32_MAX), 1, SAMPLE_U8};
    int64_t sizes[] = {height, width, channels};
    return shape_check(shape, error) && check_bands(shape, channels, error) &&
           array_describe(array, element, channels == 1 ? 2 : 3, sizes, error) &&
           array_set_layout(array, channels == 1 ? "HW" : "HWC", LAYOUT_FROM_FILE, error);
}

uint8_t *picture_allocate(struct array *array, struct error *error)
{
    struct blob *memory = blob_create(array_bytes(array), error);
    bool ok = memory && array_attach(array, memory, 0, ARRAY_ON_HOST, error);
    blob_unref(memory);
    return ok ? array->memory->data : NULL;
}

void picture_set_appearance(struct array *array, unsigned white)
{
    int64_t channels = array->rank == 3 ? array->axes[2].size : 1;
    struct appearance *appearance = &array->appearance;
    appearance->is_rgb = channels >= 3;
    appearance->alpha = channels % 2 ? ALPHA_NONE : ALPHA_STRAIGHT;
    /* Cameras write 65535 whatever their depth, so the type's own limit says nothing. */
    appearance->has_range = white > 0 && white != (array->element == ELEMENT_U8 ? 255 : 65535);
    appearance->range[1] = appearance->has_range ? white : 0;
}

void picture_orient(struct array *array, int orientation)
{
    enum { ROWS, COLUMNS };
    if (orientation >= 5 && orientation <= 8) {
        array_swap_axes(array, ROWS, COLUMNS);
        orientation -= 4;
    }
    if (orientation == 2 || orientation == 3)
        array_flip(array, COLUMNS);
    if (orientation == 3 || orientation == 4)
        array_flip(array, ROWS);
}

bool decode_whole(struct input *input, bytes_decoder *decode, struct decoded *out,
                  struct error *error)
{
    if (input->size > SOURCE_FILE_LIMIT)
        return FAIL(error, ERROR_LIMIT, "the file is past the limit of %zu bytes",
                    SOURCE_FILE_LIMIT);
    struct blob *file = input_take(input, 0, input->size, error);
    bool ok = file && decode(file, out, error);
    blob_unref(file);
    return ok;
}
