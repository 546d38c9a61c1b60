/* Portable float maps. The scale's sign is the byte order; its size is a unit, and not applied. */
#include "sources/format.h"
#include "sources/scanner.h"

enum { BOTTOM_ROW_FIRST = 4 };

bool decode_pfm(struct blob *file, int page, struct decoded *out, struct error *error)
{
    (void)page;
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
    struct array array = array_packed(scanner.at, ELEMENT_F32, (int)width, (int)height, channels);
    array.is_swapped = scale > 0;
    array_orient(&array, BOTTOM_ROW_FIRST);
    return decoded_from_array(out, &array, file, error);
}
