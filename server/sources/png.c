/* PNG, through libpng. Samples are as stored: gamma and colour profiles are not applied. */
#include <png.h>
#include <string.h>

#include "sources/format.h"
#include "sources/scanner.h"

static void fail(png_structp png, const char *message)
{
    error_set(png_get_error_ptr(png), ERROR_BAD_FILE, "a damaged PNG: %s", message);
    png_longjmp(png, 1);
}

/* libpng warns only about chunks that do not affect the samples. */
static void ignore(png_structp png, const char *message)
{
    (void)png, (void)message;
}

static void read_bytes(png_structp png, png_bytep to, size_t size)
{
    struct scanner *input = png_get_io_ptr(png);
    if (size > scanner_left(input))
        png_error(png, "the file is truncated");
    memcpy(to, input->at, size);
    input->at += size;
}

static bool check_whole(const struct blob *file, struct error *error)
{
    enum { SIGNATURE = 8, CHUNK_FRAME = 12 };
    for (size_t at = SIGNATURE; at + CHUNK_FRAME <= file->size;
         at += CHUNK_FRAME + (size_t)png_get_uint_32(file->data + at))
        if (memcmp(file->data + at + 4, "IEND", 4) == 0)
            return true;
    return FAIL(error, ERROR_BAD_FILE, "the PNG is truncated or damaged: its %zu bytes have no end",
                file->size);
}

static bool read_image(png_structp png, png_infop info, size_t file_size, struct bitmap *bitmap,
                       struct error *error)
{
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX); /* ours are checked below */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(png, info);
    struct shape shape = {(int)png_get_image_width(png, info), (int)png_get_image_height(png, info),
                          1, png_get_bit_depth(png, info) == 16 ? SAMPLE_U16 : SAMPLE_U8};
    double claimed = (double)png_get_rowbytes(png, info) * shape.height;
    if (!shape_check(shape, error) || !check_claim(claimed, file_size, DEFLATE_EXPANSION, error))
        return false;

    png_set_expand(png);
    png_set_swap(png);
    if (png_get_color_type(png, info) & PNG_COLOR_MASK_ALPHA ||
        png_get_valid(png, info, PNG_INFO_tRNS))
        png_set_gray_to_rgb(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    shape.channels = png_get_channels(png, info);
    if (!bitmap_create(bitmap, shape, error))
        return false;
    for (int pass = 0; pass < passes; pass++)
        for (int y = 0; y < shape.height; y++)
            png_read_row(png, bitmap_row(bitmap, y), NULL);
    return true;
}

static bool try_reading(png_structp png, png_infop info, size_t file_size, struct bitmap *bitmap,
                        struct error *error)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    return read_image(png, info, file_size, bitmap, error);
}

bool decode_png(struct blob *file, int page, struct decoded *out, struct error *error)
{
    (void)page;
    if (!check_whole(file, error))
        return false;
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, error, fail, ignore);
    png_infop info = png_create_info_struct(png);
    struct scanner input = scanner_start(file);
    png_set_read_fn(png, &input, read_bytes);
    bool ok = info ? try_reading(png, info, file->size, &out->bitmap, error)
                   : FAIL(error, ERROR_OUT_OF_MEMORY, "no memory for a PNG decoder");
    png_destroy_read_struct(&png, &info, NULL);
    out->meaning = meaning_of_samples(out->bitmap.shape.type);
    return ok;
}
