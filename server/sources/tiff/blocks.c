#include "sources/tiff/blocks.h"

#include "base/memory.h"
#include "data/missing.h"
#include "sources/decoder.h"

/* Empty blocks take no room in the file, so its size cannot bound them. */
enum { MOST_EMPTY_BYTES = 1 << 30 };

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

static size_t block_bytes(TIFF *tiff)
{
    return TIFFIsTiled(tiff) ? TIFFTileSize(tiff) : TIFFStripSize(tiff);
}

bool tiff_blocks_check(struct tiff_page *page, struct error *error)
{
    TIFF *tiff = page->handle.tiff;
    bool is_tiled = TIFFIsTiled(tiff);
    uint32_t count = is_tiled ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff), empty = 0;
    double size = (double)block_bytes(tiff), end = 0;
    double claimed =
        is_tiled ? size * count : (double)TIFFVStripSize64(tiff, page->height) * page->planes;
    if (claimed == 0 || size == 0 || page->block_width == 0 || page->block_height == 0)
        return tiff_handle_fail(&page->handle, error);
    for (uint32_t i = 0; i < count; i++) {
        double length = (double)TIFFGetStrileByteCount(tiff, i);
        empty += length == 0;
        end = fmax(end, (double)TIFFGetStrileOffset(tiff, i) + length);
    }
    page->has_empty_blocks = empty > 0;
    size_t file_size = page->handle.input->size;
    return check_claim(claimed - fmin(empty * size, MOST_EMPTY_BYTES), file_size,
                       most_expansion(page->compression), error) &&
           check_claim(end, file_size, 1, error);
}

/* A tile or strip, as far as it lies within the picture. */
struct block {
    uint32_t number;
    uint8_t *to;        /* its first sample in the array */
    size_t rows, count; /* `count` samples in each row */
    size_t pitch;       /* of the array, in bytes */
    bool is_empty;
};

struct reading {
    const struct tiff_page *page;
    struct array *array;
    struct blob *scratch;
    uint8_t filler[16]; /* the element for empty blocks */
};

typedef bool block_visitor(struct reading *reading, const struct block *block);

/* The memory holds such elements. It stops at the first false, and returns that. */
static bool visit_blocks(struct reading *reading, enum element element, block_visitor *visit)
{
    const struct tiff_page *page = reading->page;
    size_t samples = page->samples / page->planes, pixel = samples * element_bytes(element);
    struct block block = {.pitch = page->width * pixel};
    for (uint64_t plane = 0; plane < (uint64_t)page->planes; plane++) {
        for (uint64_t y = 0; y < page->height; y += page->block_height) {
            for (uint64_t x = 0; x < page->width; x += page->block_width, block.number++) {
                block.to = reading->array->memory->data + (plane * page->height + y) * block.pitch +
                           x * pixel;
                block.rows = MIN(page->block_height, page->height - y);
                block.count = MIN(page->block_width, page->width - x) * samples;
                block.is_empty = TIFFGetStrileByteCount(page->handle.tiff, block.number) == 0;
                if (!visit(reading, &block))
                    return false;
            }
        }
    }
    return true;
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

static bool decode_block(struct reading *reading, const struct block *block)
{
    const struct tiff_page *page = reading->page;
    TIFF *tiff = page->handle.tiff;
    if (block->is_empty)
        return true;
    size_t samples = page->samples / page->planes, size = element_bytes(page->element);
    size_t pitch = (page->block_width * samples * page->bits + 7) / 8;
    tmsize_t wanted = (tmsize_t)(block->rows * pitch);
    if (!reading->scratch)
        return TIFFReadEncodedStrip(tiff, block->number, block->to, wanted) == wanted;
    uint8_t *from = reading->scratch->data;
    if ((TIFFIsTiled(tiff) ? TIFFReadEncodedTile(tiff, block->number, from, -1)
                           : TIFFReadEncodedStrip(tiff, block->number, from, -1)) < wanted)
        return false;
    for (size_t row = 0; row < block->rows; row++) {
        uint8_t *to = block->to + row * block->pitch;
        if (page->bits == 8 * size)
            memcpy(to, from + row * pitch, block->count * size);
        else
            unpack_bits(from + row * pitch, page->bits, block->count, to);
    }
    return true;
}

static bool fill_block(struct reading *reading, const struct block *block)
{
    size_t size = element_bytes(reading->array->element);
    for (size_t row = 0; row < block->rows && block->is_empty; row++)
        for (size_t i = 0; i < block->count; i++)
            memcpy(block->to + row * block->pitch + i * size, reading->filler, size);
    return true;
}

/* In place. The floats are larger, so it starts at the end. */
static void convert_to_floats(struct array *array, enum element stored)
{
    uint8_t *data = array->memory->data;
    for (int64_t i = array_count(array) - 1; i >= 0; i--) {
        double value = element_value(data + i * element_bytes(stored), stored, false);
        if (array->element == ELEMENT_F64)
            ((double *)data)[i] = value;
        else
            ((float *)data)[i] = (float)value;
    }
}

bool tiff_blocks_read(const struct tiff_page *page, struct array *array, struct error *error)
{
    TIFF *tiff = page->handle.tiff;
    struct reading reading = {page, array, .scratch = NULL};
    bool decodes_in_place = !TIFFIsTiled(tiff) && page->bits % 8 == 0;
    if (!decodes_in_place && !(reading.scratch = blob_create(block_bytes(tiff), error)))
        return false;
    bool ok = visit_blocks(&reading, page->element, decode_block);
    blob_unref(reading.scratch);
    if (!ok)
        return tiff_handle_fail(&page->handle, error);
    if (array->element != page->element)
        convert_to_floats(array, page->element);
    struct missing missing = missing_parse(array, array->appearance.missing);
    memcpy(reading.filler, &missing.bits, sizeof missing.bits);
    return !page->has_empty_blocks || visit_blocks(&reading, array->element, fill_block);
}
