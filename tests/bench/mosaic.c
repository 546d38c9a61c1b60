#include "mosaic.h"

#include <string.h>

#include "base/file.h"
#include "base/memory.h"
#include "bench.h"
#include "sources/source.h"

static struct bitmap load(const char *path)
{
    struct error error;
    struct bitmap tile;
    struct blob *file = file_read(path, 1 << 30, &error);
    bench_check(file && source_decode_bitmap(file, &tile, &error), &error);
    blob_unref(file);
    bench_check((tile.shape.type == SAMPLE_U8 && tile.shape.channels >= 3) ||
                    FAIL(&error, ERROR_BAD_FILE, "%s is not in 8-bit colour", path),
                &error);
    return tile;
}

/* A portrait is turned anticlockwise. */
static const uint8_t *landscape_pixel(const struct bitmap *tile, int x, int y)
{
    struct shape shape = tile->shape;
    return shape.width >= shape.height
               ? bitmap_row(tile, y) + x * shape.channels
               : bitmap_row(tile, x) + (shape.width - 1 - y) * shape.channels;
}

/* Returns the tile's size as it was placed. */
static struct shape place(struct bitmap *mosaic, int left, int top, const char *path)
{
    struct bitmap tile = load(path);
    struct shape size = {.width = MAX(tile.shape.width, tile.shape.height),
                         .height = MIN(tile.shape.width, tile.shape.height)};
    for (int y = 0; y < MIN(size.height, mosaic->shape.height - top); y++)
        for (int x = 0; x < MIN(size.width, mosaic->shape.width - left); x++)
            memcpy(bitmap_row(mosaic, top + y) + 4 * (left + x), landscape_pixel(&tile, x, y), 3);
    bitmap_release(&tile);
    return size;
}

struct bitmap mosaic_create(char *const *paths, int count, int width, int height)
{
    struct error error;
    struct bitmap mosaic;
    bench_check(bitmap_create(&mosaic, (struct shape){width, height, 4, SAMPLE_U8}, &error),
                &error);
    memset(mosaic.bytes->data, 255, mosaic.bytes->size);
    for (int top = 0, next = 0; top < height;) {
        int row_height = height;
        for (int left = 0; left < width;) {
            struct shape size = place(&mosaic, left, top, paths[next++ % count]);
            left += size.width;
            row_height = MIN(row_height, size.height);
        }
        top += row_height;
    }
    return mosaic;
}
