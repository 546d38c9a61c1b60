/* Decodes one page, through libtiff. Grey, RGB and palette images keep their samples exactly, at
 * any depth. libtiff converts the other colour spaces to 8-bit RGB. */
#include "sources/tiff/page.h"

#include "base/memory.h"
#include "data/missing.h"
#include "sources/decoder.h"
#include "sources/tiff/blocks.h"

static void read_tags(struct tiff_page *page)
{
    TIFF *tiff = page->handle.tiff;
    uint16_t planar, extra_count, *extras;
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &page->width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &page->height);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_BITSPERSAMPLE, &page->bits);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLESPERPIXEL, &page->samples);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLEFORMAT, &page->sample_format);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_COMPRESSION, &page->compression);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_ORIENTATION, &page->orientation);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_PLANARCONFIG, &planar);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_EXTRASAMPLES, &extra_count, &extras);
    if (!TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &page->photometric))
        page->photometric = PHOTOMETRIC_MINISBLACK;
    page->planes = planar == PLANARCONFIG_SEPARATE ? page->samples : 1;
    /* Alpha beside other extra samples is shown as one more band. */
    int extra = extra_count == 1 ? extras[0] : EXTRASAMPLE_UNSPECIFIED;
    page->alpha = extra == EXTRASAMPLE_ASSOCALPHA   ? ALPHA_PREMULTIPLIED
                  : extra == EXTRASAMPLE_UNASSALPHA ? ALPHA_STRAIGHT
                                                    : ALPHA_NONE;
    if (TIFFIsTiled(tiff)) {
        TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &page->block_width);
        TIFFGetField(tiff, TIFFTAG_TILELENGTH, &page->block_height);
    } else {
        TIFFGetFieldDefaulted(tiff, TIFFTAG_ROWSPERSTRIP, &page->block_height);
        page->block_width = page->width;
        page->block_height = MIN(page->block_height, page->height);
    }
}

static bool find_element(struct tiff_page *page, struct error *error)
{
    static const struct {
        int format;
        enum element element;
    } kinds[] = {
        {SAMPLEFORMAT_UINT, ELEMENT_U8},
        {SAMPLEFORMAT_UINT, ELEMENT_U16},
        {SAMPLEFORMAT_UINT, ELEMENT_U32},
        {SAMPLEFORMAT_UINT, ELEMENT_U64},
        {SAMPLEFORMAT_INT, ELEMENT_I8},
        {SAMPLEFORMAT_INT, ELEMENT_I16},
        {SAMPLEFORMAT_INT, ELEMENT_I32},
        {SAMPLEFORMAT_INT, ELEMENT_I64},
        {SAMPLEFORMAT_IEEEFP, ELEMENT_F16},
        {SAMPLEFORMAT_IEEEFP, ELEMENT_F32},
        {SAMPLEFORMAT_IEEEFP, ELEMENT_F64},
        {SAMPLEFORMAT_COMPLEXIEEEFP, ELEMENT_C64},
        {SAMPLEFORMAT_COMPLEXIEEEFP, ELEMENT_C128},
    };
    int format = page->sample_format == SAMPLEFORMAT_VOID ? SAMPLEFORMAT_UINT : page->sample_format;
    int bits = page->bits;
    if (format == SAMPLEFORMAT_UINT && bits < 16)
        bits = bits <= 8 ? 8 : 16;
    for (int i = 0; i < COUNT_OF(kinds); i++)
        if (kinds[i].format == format && element_bytes(kinds[i].element) * 8 == bits) {
            page->element = kinds[i].element;
            return true;
        }
    return FAIL(error, ERROR_BAD_FILE, "%d-bit %s samples are not read: save them as float32",
                page->bits, format == SAMPLEFORMAT_COMPLEXINT ? "complex integer" : "TIFF");
}

/* Leaves out a palette that is only a ramp of greys, as ImageJ gives every 8-bit image. */
static bool read_palette(const struct tiff_page *page, struct blob **palette, struct error *error)
{
    uint16_t *map[3], all_bits = 0;
    if (page->bits > 16 ||
        !TIFFGetField(page->handle.tiff, TIFFTAG_COLORMAP, &map[0], &map[1], &map[2]))
        return FAIL(error, ERROR_BAD_FILE, "a palette TIFF with no palette");
    size_t count = (size_t)1 << page->bits;
    for (size_t i = 0; i < count; i++)
        all_bits |= map[0][i] | map[1][i] | map[2][i];
    int shift = all_bits > 255 ? 8 : 0; /* some writers use only 8 of the 16 bits */
    if (!(*palette = blob_create(4 * count, error)))
        return false;
    bool is_grey_ramp = page->bits == 8;
    for (size_t i = 0; i < count; i++) {
        uint8_t *entry = (*palette)->data + 4 * i;
        for (int c = 0; c < 3; c++) {
            entry[c] = (uint8_t)(map[c][i] >> shift);
            is_grey_ramp &= entry[c] == i;
        }
        entry[3] = 255;
    }
    if (is_grey_ramp) {
        blob_unref(*palette);
        *palette = NULL;
    }
    return true;
}

/* GDAL's tag, which holds a number as text. */
static bool read_missing(const struct tiff_index *index, uint64_t directory,
                         char missing[MISSING_TEXT_SIZE], struct error *error)
{
    enum { TAG_GDAL_NODATA = 42113 };
    struct blob *text;
    if (!tiff_index_read_tag(index, directory, TAG_GDAL_NODATA, &text, error))
        return false;
    char *start = text ? (char *)text->data + strspn((char *)text->data, " ") : NULL, *end = start;
    double number = text ? strtod(start, &end) : 0;
    if (end - start >= MISSING_TEXT_SIZE)
        text_print(missing, MISSING_TEXT_SIZE, "%.17g", number);
    else if (end > start)
        text_print(missing, MISSING_TEXT_SIZE, "%.*s", (int)(end - start), start);
    blob_unref(text);
    return true;
}

/* A sparse file needs a value for the blocks that it leaves out. Where it names none, any integer
 * could be data in this page or another, so the integers become floats and that value is NaN. No
 * float holds 64-bit integers, which get the end of their range. With alpha, 0 is transparent. */
static bool choose_missing(const struct tiff_page *page, struct array *array, struct error *error)
{
    enum element element = page->element;
    char *missing = array->appearance.missing;
    bool is_integer = element_is_integer(element);
    if (missing_parse(array, missing).exists || (is_integer && page->alpha != ALPHA_NONE))
        return true;
    if (element == ELEMENT_U64 || element == ELEMENT_I64) {
        strcpy(missing, element == ELEMENT_U64 ? "18446744073709551615" : "-9223372036854775808");
        return true;
    }
    if (is_integer && !picture_describe(array, element_is_wide(element) ? ELEMENT_F64 : ELEMENT_F32,
                                        page->width, page->height, page->samples, error))
        return false;
    strcpy(missing, "nan");
    return true;
}

static bool describe_appearance(const struct tiff_page *page, struct array *array,
                                struct error *error)
{
    struct appearance *appearance = &array->appearance;
    appearance->is_rgb = page->photometric == PHOTOMETRIC_RGB && page->samples >= 3 &&
                         !element_is_complex(page->element);
    appearance->is_min_white = page->photometric == PHOTOMETRIC_MINISWHITE;
    appearance->alpha = page->samples == (appearance->is_rgb ? 4 : 2) ? page->alpha : ALPHA_NONE;
    if (page->photometric == PHOTOMETRIC_PALETTE && page->samples == 1)
        return read_palette(page, &appearance->palette, error);
    bool is_converted_photo =
        appearance->is_rgb && page->bits == 8 && array->element == ELEMENT_F32;
    appearance->has_range = page->bits % 8 != 0 || is_converted_photo;
    appearance->range[1] = appearance->has_range ? (1 << page->bits) - 1 : 0;
    return true;
}

static bool read_exactly(struct tiff_page *page, struct array *array, struct error *error)
{
    if (page->planes > 1) {
        int64_t size = element_bytes(array->element);
        array->axes[0].stride = page->width * size;
        array->axes[1].stride = size;
        array->axes[2].stride = page->height * array->axes[0].stride;
    }
    return describe_appearance(page, array, error) && picture_allocate(array, error) &&
           tiff_blocks_read(page, array, error);
}

static bool read_as_rgb(const struct tiff_page *page, struct array *array, struct error *error)
{
    char why[1024];
    if (!TIFFRGBAImageOK(page->handle.tiff, why))
        return FAIL(error, ERROR_BAD_FILE, "this kind of TIFF is not read: %s", why);
    if (!picture_describe(array, ELEMENT_U8, page->width, page->height, 4, error) ||
        !picture_allocate(array, error))
        return false;
    array->axes[2].size = page->alpha == ALPHA_NONE ? 3 : 4;
    array->appearance.is_rgb = true;
    array->appearance.alpha = page->alpha == ALPHA_NONE ? ALPHA_NONE : ALPHA_PREMULTIPLIED;
    /* Asked for the orientation that it has, libtiff leaves the rows as they are stored. */
    return TIFFReadRGBAImageOriented(page->handle.tiff, page->width, page->height,
                                     (uint32_t *)array->memory->data, page->orientation, 1) ||
           tiff_handle_fail(&page->handle, error);
}

static void read_facts(const struct tiff_page *page, bool is_exact, struct tiff_facts *facts)
{
    TIFF *tiff = page->handle.tiff;
    uint16_t unit;
    TIFFGetFieldDefaulted(tiff, TIFFTAG_RESOLUTIONUNIT, &unit);
    *facts = (struct tiff_facts){.is_per_centimetre = unit == RESUNIT_CENTIMETER};
    float across, down;
    if (TIFFGetField(tiff, TIFFTAG_XRESOLUTION, &across) && isnormal(across) && across > 0 &&
        TIFFGetField(tiff, TIFFTAG_YRESOLUTION, &down) && isnormal(down) && down > 0) {
        bool is_turned = page->orientation >= ORIENTATION_LEFTTOP;
        facts->spacing[is_turned] = 1.0 / across;
        facts->spacing[!is_turned] = 1.0 / down;
    }
    if (is_exact && page->compression == COMPRESSION_NONE && !TIFFIsTiled(tiff) &&
        !page->has_empty_blocks && page->planes == 1 && page->bits % 8 == 0 &&
        page->orientation == ORIENTATION_TOPLEFT)
        facts->raw_offset = TIFFGetStrileOffset(tiff, 0);
}

static bool read_page(struct tiff_page *page, bool is_file_sparse, struct array *array,
                      struct tiff_facts *facts, struct error *error)
{
    read_tags(page);
    bool is_exact =
        page->photometric <= PHOTOMETRIC_PALETTE || page->photometric == PHOTOMETRIC_CFA;
    struct appearance appearance = array->appearance;
    if (!find_element(page, error) ||
        !picture_describe(array, page->element, page->width, page->height, page->samples, error) ||
        !tiff_blocks_check(page, error))
        return false;
    array->appearance = appearance;
    if (is_exact && (is_file_sparse || page->has_empty_blocks) &&
        !choose_missing(page, array, error))
        return false;
    if (!(is_exact ? read_exactly(page, array, error) : read_as_rgb(page, array, error)))
        return false;
    picture_orient(array, page->orientation);
    if (facts) {
        read_facts(page, is_exact, facts);
        facts->is_converted = is_exact && array->element != page->element;
    }
    return true;
}

bool tiff_page_decode(const struct tiff_index *index, int64_t number, struct array *array,
                      struct tiff_facts *facts, struct error *error)
{
    *array = (struct array){0};
    struct tiff_page page = {0};
    uint64_t directory = index->pages[number];
    bool ok = read_missing(index, directory, array->appearance.missing, error) &&
              tiff_handle_open(&page.handle, index->input, directory, error) &&
              read_page(&page, index->is_sparse, array, facts, error);
    tiff_handle_close(&page.handle);
    if (!ok)
        array_release(array);
    return ok;
}
