/* JPEG, through libjpeg, stood upright as its EXIF orientation says. */
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include <jpeglib.h>

#include <jerror.h>
#include <libexif/exif-data.h>

#include "base/memory.h"
#include "sources/decoder.h"

enum {
    MOST_SCANS = 500,     /* each walks the whole image; encoders write about ten */
    JPEG_EXPANSION = 512, /* Huffman coding spends a bit at least on a block of 64 pixels */
};

struct reader {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    jmp_buf escape;
    struct error *error;
};

static void fail(j_common_ptr jpeg)
{
    struct reader *reader = (struct reader *)jpeg;
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    if (jpeg->err->msg_code == JERR_BAD_PRECISION)
        error_set(reader->error, ERROR_BAD_FILE,
                  "a %d-bit JPEG, and only 8-bit ones are read: convert it to PNG or TIFF",
                  reader->jpeg.data_precision);
    else
        error_set(reader->error, ERROR_BAD_FILE, "a truncated or damaged JPEG: %s", message);
    longjmp(reader->escape, 1);
}

/* After these warnings libjpeg would go on with pixels of its own making. */
static void warn(j_common_ptr jpeg, int level)
{
    int code = jpeg->err->msg_code;
    if (level < 0 && (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER ||
                      code == JWRN_HUFF_BAD_CODE || code == JWRN_MUST_RESYNC))
        fail(jpeg);
}

static void count_scans(j_common_ptr jpeg)
{
    struct reader *reader = (struct reader *)jpeg;
    if (reader->jpeg.input_scan_number <= MOST_SCANS)
        return;
    error_set(reader->error, ERROR_LIMIT, "the JPEG has more than %d scans", MOST_SCANS);
    longjmp(reader->escape, 1);
}

static int find_orientation(const struct jpeg_decompress_struct *jpeg)
{
    int orientation = 0;
    for (jpeg_saved_marker_ptr app1 = jpeg->marker_list; app1 && !orientation; app1 = app1->next) {
        ExifData *exif = exif_data_new_from_data(app1->data, app1->data_length);
        if (!exif)
            break;
        ExifEntry *entry = exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
        if (entry && entry->format == EXIF_FORMAT_SHORT && entry->size >= 2)
            orientation = exif_get_short(entry->data, exif_data_get_byte_order(exif));
        exif_data_unref(exif);
    }
    return orientation;
}

/* In place, leaving the fourth byte unused. Adobe's files hold 255 for no ink. */
static void inks_to_rgb(uint8_t *pixel, int width, bool is_adobe)
{
    int flip = is_adobe ? 0 : 255;
    for (int x = 0; x < width; x++, pixel += 4)
        for (int c = 0; c < 3; c++)
            pixel[c] = (uint8_t)(((pixel[c] ^ flip) * (pixel[3] ^ flip) + 127) / 255);
}

static bool read_image(struct reader *reader, struct blob *file, struct decoded *out)
{
    struct jpeg_decompress_struct *jpeg = &reader->jpeg;
    struct error *error = reader->error;
    jpeg_create_decompress(jpeg);
    jpeg->progress = &reader->progress;
    jpeg_mem_src(jpeg, file->data, file->size);
    jpeg_save_markers(jpeg, JPEG_APP0 + 1, 0xffff);
    jpeg_read_header(jpeg, TRUE);
    jpeg_calc_output_dimensions(jpeg);
    int width = (int)jpeg->output_width, height = (int)jpeg->output_height;
    size_t left = jpeg->src->bytes_in_buffer;
    if (!memmem(jpeg->src->next_input_byte, left, "\xff\xd9", 2))
        return FAIL(error, ERROR_BAD_FILE, "the JPEG is truncated: its %zu bytes have no end",
                    file->size);
    struct array *array = &out->array;
    if (!check_claim((double)width * height, left, JPEG_EXPANSION, error) ||
        !picture_describe(array, ELEMENT_U8, width, height, jpeg->output_components, error) ||
        !picture_allocate(array, error))
        return false;

    bool has_inks = jpeg->out_color_space == JCS_CMYK;
    jpeg_start_decompress(jpeg);
    for (int y = 0; y < height; y++) {
        uint8_t *row = array->memory->data + y * array->axes[0].stride;
        jpeg_read_scanlines(jpeg, &row, 1);
        if (has_inks)
            inks_to_rgb(row, width, jpeg->saw_Adobe_marker);
    }
    array->axes[2].size -= has_inks;
    picture_set_appearance(array, 0);
    picture_orient(array, find_orientation(jpeg));
    return true;
}

static bool try_reading(struct reader *reader, struct blob *file, struct decoded *out)
{
    if (setjmp(reader->escape))
        return false;
    return read_image(reader, file, out);
}

static bool read_jpeg(struct blob *file, struct decoded *out, struct error *error)
{
    struct reader reader = {.progress.progress_monitor = count_scans, .error = error};
    reader.jpeg.err = jpeg_std_error(&reader.errors);
    reader.errors.error_exit = fail;
    reader.errors.emit_message = warn;
    bool ok = try_reading(&reader, file, out);
    jpeg_destroy_decompress(&reader.jpeg);
    return ok;
}

bool decode_jpeg(struct input *input, UNUSED const char *name, struct decoded *out,
                 struct error *error)
{
    return decode_whole(input, read_jpeg, out, error);
}
