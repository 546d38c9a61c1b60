/* One filter for every row and libdeflate's fastest level: a lossless picture is wanted soon, and
 * is sent once. */
#include "encode/png.h"

#include <endian.h>
#include <libdeflate.h>
#include <string.h>

#include "base/memory.h"
#include "kernels/paeth.h"

enum { FILTER_PAETH = 4, CHUNK_HEAD = 8, FRAMING = 64 };

static uint8_t *put_u32(uint8_t *at, uint32_t value)
{
    value = htobe32(value);
    return mempcpy(at, &value, sizeof value);
}

/* Frames the `size` bytes that stand at `chunk + CHUNK_HEAD`, and returns the chunk's end. */
static uint8_t *close_chunk(uint8_t *chunk, const char type[4], size_t size)
{
    uint8_t *checked = put_u32(chunk, size);
    memcpy(checked, type, 4);
    return put_u32(chunk + CHUNK_HEAD + size, libdeflate_crc32(0, checked, 4 + size));
}

static uint8_t *put_header(uint8_t *file, struct region region)
{
    static const uint8_t rgb8[] = {8, 2, 0, 0, 0};
    uint8_t *chunk = mempcpy(file, "\x89PNG\r\n\x1a\n", 8);
    memcpy(put_u32(put_u32(chunk + CHUNK_HEAD, region.width), region.height), rgb8, sizeof rgb8);
    return close_chunk(chunk, "IHDR", 8 + sizeof rgb8);
}

static void filter_rows(uint8_t *to, const struct bitmap *picture, struct region region)
{
    uint8_t *zeros = memory_zeroed(region.width, 4);
    const uint8_t *above = zeros;
    for (int y = region.y; y < region.y + region.height; y++, to += 3 * region.width) {
        const uint8_t *row = bitmap_row(picture, y) + 4 * region.x;
        *to++ = FILTER_PAETH;
        paeth_filter_row(to, row, above, region.width);
        above = row;
    }
    free(zeros);
}

struct blob *encode_png(const struct bitmap *picture, struct region region, struct error *error)
{
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(1);
    if (!compressor) {
        error_set(error, ERROR_OUT_OF_MEMORY, "out of memory for a PNG compressor");
        return NULL;
    }
    size_t raw_size = (1 + 3 * (size_t)region.width) * region.height;
    size_t bound = libdeflate_zlib_compress_bound(compressor, raw_size);
    struct blob *scratch = blob_create(raw_size + bound + FRAMING, error), *png = NULL;
    if (scratch) {
        uint8_t *raw = scratch->data, *file = raw + raw_size;
        filter_rows(raw, picture, region);
        uint8_t *chunk = put_header(file, region);
        size_t size =
            libdeflate_zlib_compress(compressor, raw, raw_size, chunk + CHUNK_HEAD, bound);
        uint8_t *end = close_chunk(close_chunk(chunk, "IDAT", size), "IEND", 0);
        png = blob_copy(file, end - file, error);
    }
    blob_unref(scratch);
    libdeflate_free_compressor(compressor);
    return png;
}
