/* Portable float maps. The scale's sign is the byte order; its size is a unit, and not applied. */
#include "base/bitmap.h"
#include "base/memory.h"
#include "sources/decoder.h"
#include "sources/scanner.h"

enum { BOTTOM_ROW_FIRST = 4 };

static bool read_pfm(struct blob *file, struct decoded *out, struct error *error)
{
    struct scanner scanner = scanner_start(file);
    int channels = scanner.at[1] == 'F' ? 3 : 1;
    scanner.at += 2;
    scanner.has_comments = true;
    int64_t width, height;
    double scale;
    if (!scanner_integer(&scanner, "the width", 1, SHAPE_MAX_SIDE, &width, error) ||
        !scanner_integer(&scanner, "the height", 1, SHAPE_MAX_SIDE, &height, error) ||
        !scanner_number(&scanner, "the scale", &scale, error))
        return false;
    if (scale == 0 || isnan(scale))
        return FAIL(error, ERROR_BAD_FILE, "the scale is %g, which gives no byte order", scale);
    double size = (double)(width * height * channels * 4);
    scanner_end_header(&scanner, size);
    if (!check_claim(size, scanner_left(&scanner), 1, error))
        return false;
    struct array *array = &out->array;
    if (!picture_describe(array, ELEMENT_F32, width, height, channels, error) ||
        !array_attach(array, file, scanner.at - file->data, ARRAY_ON_HOST, error))
        return false;
    array->is_swapped = scale > 0;
    picture_set_appearance(array, 0);
    picture_orient(array, BOTTOM_ROW_FIRST);
    return true;
}

bool decode_pfm(struct input *input, UNUSED const char *name, struct decoded *out,
                struct error *error)
{
    return decode_whole(input, read_pfm, out, error);
}
