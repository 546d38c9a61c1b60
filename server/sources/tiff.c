/* TIFF and BigTIFF, through libtiff. Grey and RGB images keep their samples exactly, at any
 * depth. libtiff converts palettes and the other colour spaces to 8-bit RGB. */
#include "base/memory.h"
#include "sources/format.h"
#include "sources/tiff_input.h"

struct page {
    TIFF *tiff;
    uint32_t width, height;
    uint32_t block_width, block_height; /* of a tile or a strip */
    uint16_t bits, samples, sample_format, photometric, compression, orientation;
    int planes; /* 1 if the samples are interleaved */
    bool has_alpha;
    enum element element;
};

static void read_tags(struct page *page)
{
    TIFF *tiff = page->tiff;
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
    page->has_alpha = extra_count > 0 && extras[0] != EXTRASAMPLE_UNSPECIFIED;
    if (TIFFIsTiled(tiff)) {
        TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &page->block_width);
        TIFFGetField(tiff, TIFFTAG_TILELENGTH, &page->block_height);
    } else {
        TIFFGetFieldDefaulted(tiff, TIFFTAG_ROWSPERSTRIP, &page->block_height);
        page->block_width = page->width;
        page->block_height = MIN(page->block_height, page->height);
    }
}

static int most_expansion(int compression)
{
    switch (compression) {
    case COMPRESSION_NONE:
        return 1;
    case COMPRESSION_PACKBITS:
        return 64;
    case COMPRESSION_DEFLATE:
    case COMPRESSION_ADOBE_DEFLATE:
        return DEFLATE_EXPANSION;
    case COMPRESSION_LZW:
        return 4096;
    default:
        return 65536; /* Zstandard and fax codes come close to this */
    }
}

static bool check_sizes(const struct page *page, size_t file_size, struct error *error)
{
    TIFF *tiff = page->tiff;
    struct shape shape = {(int)MIN(page->width, INT32_MAX), (int)MIN(page->height, INT32_MAX), 1,
                          SAMPLE_U8};
    if (!shape_check(shape, error))
        return false;
    bool is_tiled = TIFFIsTiled(tiff);
    uint32_t blocks = is_tiled ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
    double claimed = is_tiled ? (double)TIFFTileSize64(tiff) * blocks
                              : (double)TIFFVStripSize64(tiff, page->height) * page->planes;
    if (claimed == 0 || page->block_width == 0 || page->block_height == 0)
        return tiff_input_fail(error);
    if (!check_claim(claimed, file_size, most_expansion(page->compression), error))
        return false;
    for (uint32_t i = 0; i < blocks; i++) {
        double end = (double)TIFFGetStrileOffset(tiff, i) + (double)TIFFGetStrileByteCount(tiff, i);
        if (!check_claim(end, file_size, 1, error))
            return false;
    }
    return true;
}

static bool find_element(struct page *page, struct error *error)
{
    static const struct {
        int format;
        enum element element;
    } kinds[] = {
        {SAMPLEFORMAT_UINT, ELEMENT_U8},    {SAMPLEFORMAT_UINT, ELEMENT_U16},
        {SAMPLEFORMAT_UINT, ELEMENT_U32},   {SAMPLEFORMAT_UINT, ELEMENT_U64},
        {SAMPLEFORMAT_INT, ELEMENT_I8},     {SAMPLEFORMAT_INT, ELEMENT_I16},
        {SAMPLEFORMAT_INT, ELEMENT_I32},    {SAMPLEFORMAT_INT, ELEMENT_I64},
        {SAMPLEFORMAT_IEEEFP, ELEMENT_F16}, {SAMPLEFORMAT_IEEEFP, ELEMENT_F32},
        {SAMPLEFORMAT_IEEEFP, ELEMENT_F64},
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
                page->bits, format >= SAMPLEFORMAT_COMPLEXINT ? "complex" : "TIFF");
}

/* Samples of 1 to 15 bits, packed from the high end of each byte. */
static void unpack_bits(const uint8_t *from, int bits, size_t count, uint8_t *to)
{
    uint32_t window = 0;
    int held = 0;
    for (size_t i = 0; i < count; i++) {
        for (; held < bits; held += 8)
            window = window << 8 | *from++;
        held -= bits;
        uint32_t sample = window >> held & ((1u << bits) - 1);
        if (bits < 8)
            to[i] = (uint8_t)sample;
        else
            ((uint16_t *)to)[i] = (uint16_t)sample;
    }
}

/* Decodes the tile or strip at (x, y), and copies it to its place in `plane_data`. */
static bool read_block(const struct page *page, uint32_t x, uint32_t y, uint16_t plane,
                       uint8_t *scratch, uint8_t *plane_data)
{
    TIFF *tiff = page->tiff;
    size_t samples = page->samples / page->planes, size = element_bytes(page->element);
    size_t pitch = (page->block_width * samples * page->bits + 7) / 8;
    size_t rows = MIN(page->block_height, page->height - y);
    size_t count = MIN(page->block_width, page->width - x) * samples;
    tmsize_t got = TIFFIsTiled(tiff)
                       ? TIFFReadTile(tiff, scratch, x, y, 0, plane)
                       : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, y, plane), scratch, -1);
    if (got < (tmsize_t)(rows * pitch))
        return false;
    for (size_t row = 0; row < rows; row++) {
        uint8_t *to = plane_data + ((y + row) * page->width + x) * samples * size;
        if (page->bits == 8 * size)
            memcpy(to, scratch + row * pitch, count * size);
        else
            unpack_bits(scratch + row * pitch, page->bits, count, to);
    }
    return true;
}

/* Every sample as a whole element, plane after plane. */
static struct blob *read_samples(const struct page *page, struct error *error)
{
    TIFF *tiff = page->tiff;
    size_t size = (size_t)page->width * page->height * page->samples * element_bytes(page->element);
    size_t block_size = TIFFIsTiled(tiff) ? TIFFTileSize(tiff) : TIFFStripSize(tiff);
    struct blob *scratch = blob_create(block_size, error);
    struct blob *samples = scratch ? blob_create(size, error) : NULL;
    bool ok = samples;
    for (int plane = 0; ok && plane < page->planes; plane++)
        for (uint64_t y = 0; ok && y < page->height; y += page->block_height)
            for (uint64_t x = 0; ok && x < page->width; x += page->block_width)
                ok = read_block(page, x, y, plane, scratch->data,
                                samples->data + plane * (size / page->planes)) ||
                     tiff_input_fail(error);
    blob_unref(scratch);
    if (!ok)
        blob_unref(samples);
    return ok ? samples : NULL;
}

/* Makes 0 black, and stretches fewer than 8 bits over a byte, as PNG does. */
static void normalise_levels(const struct page *page, struct blob *samples)
{
    if (page->element != ELEMENT_U8 && page->element != ELEMENT_U16)
        return;
    unsigned most = (1u << page->bits) - 1;
    unsigned flip = page->photometric == PHOTOMETRIC_MINISWHITE ? most : 0;
    if (page->element == ELEMENT_U16 && flip)
        for (size_t i = 0; i < samples->size / 2; i++)
            ((uint16_t *)samples->data)[i] ^= flip;
    if (page->element == ELEMENT_U8 && (flip || page->bits < 8) && most > 0)
        for (size_t i = 0; i < samples->size; i++)
            samples->data[i] = (uint8_t)(((samples->data[i] ^ flip) * 255 + most / 2) / most);
}

static bool read_exactly(struct page *page, struct decoded *out, struct error *error)
{
    struct blob *samples = find_element(page, error) ? read_samples(page, error) : NULL;
    if (!samples)
        return false;
    normalise_levels(page, samples);
    struct array array = array_packed(samples->data, page->element, (int)page->width,
                                      (int)page->height, page->samples / page->planes);
    array.channels = page->samples;
    if (page->planes > 1)
        array_set_channel_stride(&array, (long long)(samples->size / page->planes));
    if (page->samples == 2 && page->has_alpha)
        array_spread_grey(&array);
    if (page->samples > 4) { /* the bands of a spectral image, side by side */
        array.count = page->samples;
        array.image_stride = array.channel_offsets[1];
        array.channels = 1;
    }
    array_orient(&array, page->orientation);
    bool ok = decoded_from_array(out, &array, samples, error);
    if (page->bits > 8 && page->bits < 16)
        out->meaning = meaning_of_levels(SAMPLE_U16, (1u << page->bits) - 1);
    blob_unref(samples);
    return ok;
}

static bool read_as_rgb(const struct page *page, struct decoded *out, struct error *error)
{
    char why[1024];
    if (!TIFFRGBAImageOK(page->tiff, why))
        return FAIL(error, ERROR_BAD_FILE, "this kind of TIFF is not read: %s", why);
    struct blob *pixels = blob_create((size_t)page->width * page->height * 4, error);
    if (!pixels)
        return false;
    struct array array =
        array_packed(pixels->data, ELEMENT_U8, (int)page->width, (int)page->height, 4);
    array.channels = page->has_alpha ? 4 : 3;
    array_orient(&array, page->orientation);
    /* Asked for the orientation that it has, libtiff leaves the rows as they are stored. */
    bool ok = TIFFReadRGBAImageOriented(page->tiff, page->width, page->height,
                                        (uint32_t *)pixels->data, page->orientation, 1)
                  ? decoded_from_array(out, &array, pixels, error)
                  : tiff_input_fail(error);
    blob_unref(pixels);
    return ok;
}

static bool read_page(TIFF *tiff, size_t file_size, struct decoded *out, struct error *error)
{
    struct page page = {.tiff = tiff};
    read_tags(&page);
    if (!check_sizes(&page, file_size, error))
        return false;
    bool is_direct = page.photometric <= PHOTOMETRIC_RGB || page.photometric == PHOTOMETRIC_CFA;
    return is_direct ? read_exactly(&page, out, error) : read_as_rgb(&page, out, error);
}

bool decode_tiff(struct blob *file, int page, struct decoded *out, struct error *error)
{
    struct tiff_input input = {.file = file};
    TIFF *tiff = tiff_input_open(&input, error);
    if (!tiff)
        return false;
    out->page_count = (int)TIFFNumberOfDirectories(tiff);
    bool ok = TIFFSetDirectory(tiff, page) ? read_page(tiff, file->size, out, error)
                                           : tiff_input_fail(error);
    TIFFClose(tiff);
    return ok;
}
