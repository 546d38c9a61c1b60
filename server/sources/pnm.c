/* Netpbm's PBM, PGM and PPM, plain or binary. Samples keep their values. */
#include "sources/format.h"
#include "sources/scanner.h"

struct pnm {
    struct scanner scanner;
    struct shape shape;
    int64_t white; /* maxval */
    bool is_plain, is_bilevel;
};

static bool read_header(struct pnm *pnm, struct error *error)
{
    struct scanner *scanner = &pnm->scanner;
    int kind = scanner->at[1] - '1';
    scanner->at += 2;
    scanner->has_comments = true;
    pnm->is_plain = kind < 3;
    pnm->is_bilevel = kind % 3 == 0;
    pnm->white = 255;
    int64_t width, height;
    if (!scanner_integer(scanner, "the width", 1, SHAPE_MAX_SIDE, &width, error) ||
        !scanner_integer(scanner, "the height", 1, SHAPE_MAX_SIDE, &height, error) ||
        !(pnm->is_bilevel || scanner_integer(scanner, "maxval", 1, 65535, &pnm->white, error)))
        return false;
    pnm->shape = (struct shape){(int)width, (int)height, kind % 3 == 2 ? 3 : 1,
                                pnm->white > 255 ? SAMPLE_U16 : SAMPLE_U8};
    return true;
}

/* These need no space between them, and 1 is black. */
static bool read_plain_bit(struct scanner *scanner, int64_t *sample, struct error *error)
{
    scanner_skip(scanner);
    *sample = scanner_take(scanner, "0") ? 255 : 0;
    if (*sample || scanner_take(scanner, "1"))
        return true;
    return FAIL(error, ERROR_BAD_FILE, "line %zu%s: expected 0 or 1", scanner_line_number(scanner),
                scanner_left(scanner) ? "" : " is truncated");
}

static bool read_plain(struct pnm *pnm, struct bitmap *bitmap, struct error *error)
{
    struct scanner *scanner = &pnm->scanner;
    size_t count = shape_bytes(pnm->shape) / sample_bytes(pnm->shape.type);
    if (!check_claim((double)count, scanner_left(scanner), 1, error) ||
        !bitmap_create(bitmap, pnm->shape, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        int64_t sample;
        if (pnm->is_bilevel ? !read_plain_bit(scanner, &sample, error)
                            : !scanner_integer(scanner, "a sample", 0, pnm->white, &sample, error))
            return false;
        if (pnm->shape.type == SAMPLE_U8)
            bitmap->bytes->data[i] = (uint8_t)sample;
        else
            ((uint16_t *)bitmap->bytes->data)[i] = (uint16_t)sample;
    }
    return true;
}

static bool read_binary(struct pnm *pnm, struct blob *file, struct bitmap *bitmap,
                        struct error *error)
{
    struct scanner *scanner = &pnm->scanner;
    struct shape shape = pnm->shape;
    size_t pitch = pnm->is_bilevel ? (size_t)(shape.width + 7) / 8 : shape_row_bytes(shape);
    double size = (double)pitch * shape.height;
    scanner_end_header(scanner, size);
    if (!check_claim(size, scanner_left(scanner), 1, error))
        return false;
    if (!pnm->is_bilevel) {
        enum element element = shape.type == SAMPLE_U8 ? ELEMENT_U8 : ELEMENT_U16;
        struct array array =
            array_packed(scanner->at, element, shape.width, shape.height, shape.channels);
        array.is_swapped = true;
        return array_to_bitmap(&array, file, bitmap, error);
    }
    if (!bitmap_create(bitmap, shape, error))
        return false;
    for (int y = 0; y < shape.height; y++)
        for (int x = 0; x < shape.width; x++)
            bitmap_row(bitmap, y)[x] = scanner->at[y * pitch + x / 8] & 0x80 >> x % 8 ? 0 : 255;
    return true;
}

bool decode_pnm(struct blob *file, int page, struct decoded *out, struct error *error)
{
    (void)page;
    struct pnm pnm = {.scanner = scanner_start(file)};
    if (!read_header(&pnm, error))
        return false;
    /* Cameras write 65535 whatever their depth, so that says nothing about the range. */
    if (pnm.white < 65535)
        out->meaning = meaning_of_levels(pnm.shape.type, (unsigned)pnm.white);
    return pnm.is_plain ? read_plain(&pnm, &out->bitmap, error)
                        : read_binary(&pnm, file, &out->bitmap, error);
}
