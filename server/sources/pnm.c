/* Netpbm's PBM, PGM and PPM, plain or binary. Samples keep their values. */
#include "base/bitmap.h"
#include "base/memory.h"
#include "sources/decoder.h"
#include "sources/scanner.h"

struct pnm {
    struct scanner scanner;
    struct array *array;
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
    pnm->white = 1;
    int64_t width, height;
    if (!scanner_integer(scanner, "the width", 1, SHAPE_MAX_SIDE, &width, error) ||
        !scanner_integer(scanner, "the height", 1, SHAPE_MAX_SIDE, &height, error) ||
        !(pnm->is_bilevel || scanner_integer(scanner, "maxval", 1, 65535, &pnm->white, error)))
        return false;
    return picture_describe(pnm->array, pnm->white > 255 ? ELEMENT_U16 : ELEMENT_U8, width, height,
                            kind % 3 == 2 ? 3 : 1, error);
}

/* These need no space between them. */
static bool read_plain_bit(struct scanner *scanner, int64_t *sample, struct error *error)
{
    scanner_skip(scanner);
    *sample = scanner_take(scanner, "1");
    if (*sample || scanner_take(scanner, "0"))
        return true;
    return FAIL(error, ERROR_BAD_FILE, "line %zu%s: expected 0 or 1", scanner_line_number(scanner),
                scanner_left(scanner) ? "" : " is truncated");
}

static bool read_plain(struct pnm *pnm, struct error *error)
{
    struct scanner *scanner = &pnm->scanner;
    int64_t count = array_count(pnm->array);
    if (!check_claim((double)count, scanner_left(scanner), 1, error))
        return false;
    uint8_t *to = picture_allocate(pnm->array, error);
    for (int64_t i = 0, sample; to && i < count; i++) {
        if (pnm->is_bilevel ? !read_plain_bit(scanner, &sample, error)
                            : !scanner_integer(scanner, "a sample", 0, pnm->white, &sample, error))
            return false;
        if (pnm->array->element == ELEMENT_U8)
            to[i] = (uint8_t)sample;
        else
            ((uint16_t *)to)[i] = (uint16_t)sample;
    }
    return to != NULL;
}

static bool read_binary(struct pnm *pnm, struct blob *file, struct error *error)
{
    struct scanner *scanner = &pnm->scanner;
    struct array *array = pnm->array;
    int64_t height = array->axes[0].size, width = array->axes[1].size;
    int64_t pitch = pnm->is_bilevel ? (width + 7) / 8 : array->axes[0].stride;
    scanner_end_header(scanner, (double)(pitch * height));
    if (!check_claim((double)(pitch * height), scanner_left(scanner), 1, error))
        return false;
    array->is_swapped = array->element == ELEMENT_U16;
    if (!pnm->is_bilevel)
        return array_attach(array, file, scanner->at - file->data, ARRAY_ON_HOST, error);
    uint8_t *to = picture_allocate(array, error);
    for (int64_t y = 0; to && y < height; y++)
        for (int64_t x = 0; x < width; x++)
            to[y * width + x] = scanner->at[y * pitch + x / 8] >> (7 - x % 8) & 1;
    return to != NULL;
}

static bool read_pnm(struct blob *file, struct decoded *out, struct error *error)
{
    struct pnm pnm = {scanner_start(file), .array = &out->array};
    if (!read_header(&pnm, error))
        return false;
    picture_set_appearance(pnm.array, (unsigned)pnm.white);
    pnm.array->appearance.is_min_white = pnm.is_bilevel;
    return pnm.is_plain ? read_plain(&pnm, error) : read_binary(&pnm, file, error);
}

bool decode_pnm(struct input *input, UNUSED const char *name, struct decoded *out,
                struct error *error)
{
    return decode_whole(input, read_pnm, out, error);
}
