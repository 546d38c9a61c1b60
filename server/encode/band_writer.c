#include "encode/band_writer.h"

#include <png.h>
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include <jpeglib.h>

#include "base/memory.h"

/* Both libraries report failure by a jump, so all that changes lives here and not on the stack of
 * the function that is jumped to. */
struct writer {
    const struct bands *bands;
    const struct bitmap *band;
    int row; /* the next one within the band */
    uint8_t *file;
    size_t size, capacity;
    struct error *error;
    jmp_buf failure;

    struct jpeg_compress_struct jpeg;
    struct jpeg_error_mgr jpeg_errors;
    struct jpeg_destination_mgr destination;
    png_structp png;
    png_infop png_info;
};

static uint8_t *next_row(struct writer *writer)
{
    if (!writer->band || writer->row == writer->band->shape.height) {
        writer->row = 0;
        if (!(writer->band = writer->bands->next(writer->bands->context, writer->error)))
            longjmp(writer->failure, 1);
    }
    return bitmap_row(writer->band, writer->row++);
}

/* A large block grows by being mapped anew, and costs memory only where it has been written. */
static void reserve(struct writer *writer, size_t more)
{
    if (more <= writer->capacity - writer->size)
        return;
    size_t capacity = 2 * (writer->size + more);
    uint8_t *file = realloc(writer->file, capacity);
    if (!file) {
        error_set(writer->error, ERROR_OUT_OF_MEMORY, "out of host memory for %zu bytes", capacity);
        longjmp(writer->failure, 1);
    }
    writer->file = file;
    writer->capacity = capacity;
}

static bool try_writing(struct writer *writer, void (*write)(struct writer *, int), int quality)
{
    if (setjmp(writer->failure))
        return false;
    write(writer, quality);
    return true;
}

static struct blob *finish(struct writer *writer, bool is_written)
{
    if (is_written)
        return blob_wrap(writer->file, writer->size, free, writer->file);
    free(writer->file);
    return NULL;
}

static void fail_png(png_structp png, const char *message)
{
    struct writer *writer = png_get_error_ptr(png);
    error_set(writer->error, ERROR_SYSTEM, "libpng: %s", message);
    longjmp(writer->failure, 1);
}

static void append_png(png_structp png, png_bytep bytes, size_t size)
{
    struct writer *writer = png_get_io_ptr(png);
    reserve(writer, size);
    memcpy(writer->file + writer->size, bytes, size);
    writer->size += size;
}

static void flush_png(UNUSED png_structp png)
{
}

/* With the filter and the level of encode_png(). */
static void write_png(struct writer *writer, UNUSED int quality)
{
    png_structp png = writer->png =
        png_create_write_struct(PNG_LIBPNG_VER_STRING, writer, fail_png, NULL);
    if (!png || !(writer->png_info = png_create_info_struct(png))) {
        error_set(writer->error, ERROR_OUT_OF_MEMORY, "out of memory for a PNG writer");
        longjmp(writer->failure, 1);
    }
    png_set_write_fn(png, writer, append_png, flush_png);
    png_set_IHDR(png, writer->png_info, writer->bands->width, writer->bands->height, 8,
                 PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_PAETH);
    png_set_compression_level(png, 1);
    png_write_info(png, writer->png_info);
    png_set_filler(png, 0, PNG_FILLER_AFTER);
    for (int y = 0; y < writer->bands->height; y++)
        png_write_row(png, next_row(writer));
    png_write_end(png, NULL);
}

struct blob *bands_to_png(const struct bands *bands, struct error *error)
{
    struct writer writer = {bands, .error = error};
    bool is_written = try_writing(&writer, write_png, 0);
    png_destroy_write_struct(&writer.png, &writer.png_info);
    return finish(&writer, is_written);
}

static void fail_jpeg(j_common_ptr jpeg)
{
    struct writer *writer = jpeg->client_data;
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    error_set(writer->error, ERROR_SYSTEM, "libjpeg: %s", message);
    longjmp(writer->failure, 1);
}

/* The library calls this with a full buffer, whatever it has left in `free_in_buffer`. */
static boolean extend_jpeg(j_compress_ptr jpeg)
{
    struct writer *writer = jpeg->client_data;
    writer->size = writer->capacity;
    reserve(writer, 1 << 16);
    jpeg->dest->next_output_byte = writer->file + writer->size;
    jpeg->dest->free_in_buffer = writer->capacity - writer->size;
    return TRUE;
}

static void begin_jpeg(j_compress_ptr jpeg)
{
    extend_jpeg(jpeg);
}

static void end_jpeg(j_compress_ptr jpeg)
{
    struct writer *writer = jpeg->client_data;
    writer->size = writer->capacity - jpeg->dest->free_in_buffer;
}

static void write_jpeg(struct writer *writer, int quality)
{
    struct jpeg_compress_struct *jpeg = &writer->jpeg;
    jpeg->client_data = writer;
    jpeg->err = jpeg_std_error(&writer->jpeg_errors);
    jpeg->err->error_exit = fail_jpeg;
    jpeg_create_compress(jpeg);
    writer->destination = (struct jpeg_destination_mgr){.init_destination = begin_jpeg,
                                                        .empty_output_buffer = extend_jpeg,
                                                        .term_destination = end_jpeg};
    jpeg->dest = &writer->destination;
    jpeg->image_width = writer->bands->width;
    jpeg->image_height = writer->bands->height;
    jpeg->input_components = 4;
    jpeg->in_color_space = JCS_EXT_RGBX;
    jpeg_set_defaults(jpeg);
    jpeg_set_quality(jpeg, quality, TRUE);
    jpeg->comp_info[0].h_samp_factor = jpeg->comp_info[0].v_samp_factor = 1;
    jpeg_start_compress(jpeg, TRUE);
    while (jpeg->next_scanline < jpeg->image_height)
        jpeg_write_scanlines(jpeg, (JSAMPROW[]){next_row(writer)}, 1);
    jpeg_finish_compress(jpeg);
}

struct blob *bands_to_jpeg(const struct bands *bands, int quality, struct error *error)
{
    struct writer writer = {bands, .error = error};
    bool is_written = try_writing(&writer, write_jpeg, quality);
    jpeg_destroy_compress(&writer.jpeg);
    return finish(&writer, is_written);
}
