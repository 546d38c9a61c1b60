/* PNG, through libpng. Samples are as stored: gamma and colour profiles are not applied. */
#include <png.h>
#include <string.h>

#include "base/memory.h"
#include "sources/decoder.h"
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

static bool has_chunk(const struct blob *file, const char *type)
{
    enum { FIRST_CHUNK_AT = 8, CHUNK_FRAME = 12 };
    for (size_t at = FIRST_CHUNK_AT; at + CHUNK_FRAME <= file->size;
         at += CHUNK_FRAME + (size_t)png_get_uint_32(file->data + at))
        if (memcmp(file->data + at + 4, type, 4) == 0)
            return true;
    return false;
}

/* An index past the palette's end is opaque black, as libpng has it. */
static struct blob *read_palette(png_structp png, png_infop info, struct error *error)
{
    png_colorp colours = NULL;
    png_bytep alphas = NULL;
    int count = 0, alpha_count = 0;
    png_get_PLTE(png, info, &colours, &count);
    png_get_tRNS(png, info, &alphas, &alpha_count, NULL);
    uint8_t entries[PNG_MAX_PALETTE_LENGTH][4] = {0};
    for (int i = 0; i < PNG_MAX_PALETTE_LENGTH; i++) {
        if (i < count)
            memcpy(entries[i], &colours[i], 3);
        entries[i][3] = i < alpha_count ? alphas[i] : 255;
    }
    return blob_copy(entries, sizeof entries, error);
}

/* Each sample gets whole bytes, and keeps its value. A transparent colour becomes alpha. */
static bool describe(png_structp png, png_infop info, struct array *array, struct error *error)
{
    bool has_palette = png_get_color_type(png, info) == PNG_COLOR_TYPE_PALETTE;
    bool has_key = !has_palette && png_get_valid(png, info, PNG_INFO_tRNS);
    int bits = png_get_bit_depth(png, info);
    if (has_key)
        png_set_tRNS_to_alpha(png);
    png_set_packing(png);
    png_set_swap(png);
    png_read_update_info(png, info);
    if (!picture_describe(array, bits == 16 ? ELEMENT_U16 : ELEMENT_U8,
                          png_get_image_width(png, info), png_get_image_height(png, info),
                          png_get_channels(png, info), error))
        return false;
    picture_set_appearance(array, has_palette || has_key ? 0 : (1u << bits) - 1);
    return !has_palette || (array->appearance.palette = read_palette(png, info, error));
}

static bool read_image(png_structp png, png_infop info, size_t file_size, struct array *array,
                       struct error *error)
{
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX); /* ours are checked below */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(png, info);
    int64_t height = png_get_image_height(png, info);
    double claimed = (double)png_get_rowbytes(png, info) * (double)height;
    /* The size is checked first, since libpng allocates rows as soon as it is asked about them. */
    if (!picture_describe(array, ELEMENT_U8, png_get_image_width(png, info), height, 1, error) ||
        !check_claim(claimed, file_size, DEFLATE_EXPANSION, error))
        return false;
    int passes = png_set_interlace_handling(png);
    uint8_t *to = describe(png, info, array, error) ? picture_allocate(array, error) : NULL;
    for (int pass = 0; to && pass < passes; pass++)
        for (int64_t y = 0; y < height; y++)
            png_read_row(png, to + y * array->axes[0].stride, NULL);
    return to != NULL;
}

static bool try_reading(png_structp png, png_infop info, size_t file_size, struct array *array,
                        struct error *error)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    return read_image(png, info, file_size, array, error);
}

static bool read_png(struct blob *file, struct decoded *out, struct error *error)
{
    if (!has_chunk(file, "IEND"))
        return FAIL(error, ERROR_BAD_FILE,
                    "the PNG is truncated or damaged: its %zu bytes have no end", file->size);
    if (has_chunk(file, "acTL"))
        strcpy(out->notice, "it is an animated PNG, of which only the first picture is shown");
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, error, fail, ignore);
    png_infop info = png_create_info_struct(png);
    struct scanner input = scanner_start(file);
    png_set_read_fn(png, &input, read_bytes);
    bool ok = info ? try_reading(png, info, file->size, &out->array, error)
                   : FAIL(error, ERROR_OUT_OF_MEMORY, "no memory for a PNG decoder");
    png_destroy_read_struct(&png, &info, NULL);
    return ok;
}

bool decode_png(struct input *input, UNUSED const char *name, struct decoded *out,
                struct error *error)
{
    return decode_whole(input, read_png, out, error);
}
