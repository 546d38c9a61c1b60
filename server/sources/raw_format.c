/* The pixel formats, and the sizes of their frames. */
#include "sources/raw_format.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"

// clang-format off
#define PLAIN(name, channels, type) {name, PIXELS_PLAIN, channels, type, .bits = 0}
#define YUV(name, packing, type, x, y) {name, packing, 3, type, .chroma_shift_x = (x), (y)}
#define BAYERS(suffix, packing, type, bits)                                                        \
    {"bayer_rggb" suffix, packing, 1, type, bits, .bayer = BAYER_RGGB},                            \
    {"bayer_bggr" suffix, packing, 1, type, bits, .bayer = BAYER_BGGR},                            \
    {"bayer_grbg" suffix, packing, 1, type, bits, .bayer = BAYER_GRBG},                            \
    {"bayer_gbrg" suffix, packing, 1, type, bits, .bayer = BAYER_GBRG}
// clang-format on

static const struct pixel_format pixel_formats[] = {
    PLAIN("gray", 1, SAMPLE_U8),
    {"gray10le", PIXELS_PLAIN, 1, SAMPLE_U16, .bits = 10},
    {"gray12le", PIXELS_PLAIN, 1, SAMPLE_U16, .bits = 12},
    PLAIN("gray16le", 1, SAMPLE_U16),
    PLAIN("grayf32le", 1, SAMPLE_F32),
    PLAIN("rgb24", 3, SAMPLE_U8),
    {"bgr24", PIXELS_BGR, 3, .type = SAMPLE_U8},
    PLAIN("rgba", 4, SAMPLE_U8),
    {"bgra", PIXELS_BGR, 4, .type = SAMPLE_U8},
    PLAIN("rgb48le", 3, SAMPLE_U16),
    PLAIN("rgba64le", 4, SAMPLE_U16),
    YUV("yuyv422", PIXELS_YUYV, SAMPLE_U8, 1, 0),
    YUV("uyvy422", PIXELS_UYVY, SAMPLE_U8, 1, 0),
    YUV("nv12", PIXELS_Y_UV, SAMPLE_U8, 1, 1),
    YUV("nv21", PIXELS_Y_VU, SAMPLE_U8, 1, 1),
    YUV("p010le", PIXELS_Y_UV, SAMPLE_U16, 1, 1),
    YUV("yuv420p", PIXELS_Y_U_V, SAMPLE_U8, 1, 1),
    YUV("yuv422p", PIXELS_Y_U_V, SAMPLE_U8, 1, 0),
    YUV("yuv444p", PIXELS_Y_U_V, SAMPLE_U8, 0, 0),
    BAYERS("8", PIXELS_PLAIN, SAMPLE_U8, 0),
    BAYERS("16le", PIXELS_PLAIN, SAMPLE_U16, 0),
    BAYERS("10p", PIXELS_MIPI, SAMPLE_U16, 10),
    BAYERS("12p", PIXELS_MIPI, SAMPLE_U16, 12),
};

enum { LIST_SIZE = 640 };

/* The fewest pixels that fill whole bytes of the first plane. */
struct group {
    size_t pixels, bytes;
};

static struct group find_group(const struct pixel_format *pixels)
{
    size_t size = sample_bytes(pixels->type);
    if (pixels->order == PIXELS_MIPI)
        return pixels->bits == 10 ? (struct group){4, 5} : (struct group){2, 3};
    if (pixels->order == PIXELS_YUYV || pixels->order == PIXELS_UYVY)
        return (struct group){2, 4};
    return (struct group){1, pixels->order >= PIXELS_Y_UV ? size : size * pixels->channels};
}

/* Of the first plane, with no padding. */
static size_t find_row_bytes(const struct raw_format *format)
{
    struct group group = find_group(format->pixels);
    return howmany(format->width, group.pixels) * group.bytes;
}

/* Chroma rows are padded in proportion to luma's, as V4L2 does it. */
static void lay_out(struct raw_format *format, size_t stride)
{
    const struct pixel_format *pixels = format->pixels;
    format->pitch = stride ? stride : find_row_bytes(format);
    format->bytes = format->pitch * format->height;
    size_t chroma_rows = howmany(format->height, 1 << pixels->chroma_shift_y);
    if (pixels->order == PIXELS_Y_U_V) {
        format->chroma_pitch = howmany(format->pitch, 1u << pixels->chroma_shift_x);
        format->bytes += 2 * format->chroma_pitch * chroma_rows;
    } else if (pixels->order >= PIXELS_Y_UV) {
        size_t pairs = howmany(format->width, 2);
        format->chroma_pitch = MAX(format->pitch, 2 * pairs * sample_bytes(pixels->type));
        format->bytes += format->chroma_pitch * chroma_rows;
    }
}

static void list_add(char list[LIST_SIZE], const char *name)
{
    size_t length = strlen(list);
    snprintf(list + length, LIST_SIZE - length, "%s%s", length ? ", " : "", name);
}

static bool find_pixels(struct raw_format *format, const char *name, struct error *error)
{
    char names[LIST_SIZE] = "";
    for (int i = 0; i < COUNT_OF(pixel_formats); i++) {
        format->pixels = &pixel_formats[i];
        if (strcasecmp(name, format->pixels->name) == 0)
            return true;
        list_add(names, format->pixels->name);
    }
    return FAIL(error, ERROR_BAD_REQUEST,
                "unknown pixel format \"%s\"; there are %s. For a sensor's 10 to 14 bits in two "
                "bytes, such as V4L2's RG10, give a 16le format and the number of bits",
                name, names);
}

static bool check_stride(const struct raw_format *format, int stride, struct error *error)
{
    const struct pixel_format *pixels = format->pixels;
    int size = pixels->order == PIXELS_MIPI ? 1 : (int)sample_bytes(pixels->type);
    if (stride < 0 || (stride > 0 && (size_t)stride < find_row_bytes(format)))
        return FAIL(error, ERROR_BAD_REQUEST,
                    "--stride %d is too short: it is in bytes, and a row of %d %s pixels has %zu",
                    stride, format->width, pixels->name, find_row_bytes(format));
    if (stride % size != 0)
        return FAIL(error, ERROR_BAD_REQUEST, "--stride %d is no multiple of a sample's %d bytes",
                    stride, size);
    return true;
}

static bool find_white(struct raw_format *format, int bits, struct error *error)
{
    const struct pixel_format *pixels = format->pixels;
    int most_bits = pixels->bits ? pixels->bits : 8 * (int)sample_bytes(pixels->type);
    if (bits && pixels->type == SAMPLE_F32)
        return FAIL(error, ERROR_BAD_REQUEST, "--bits is for integers, and %s has floats",
                    pixels->name);
    if (bits < 0 || bits > most_bits)
        return FAIL(error, ERROR_BAD_REQUEST, "--bits %d does not fit %s, which has %d a sample",
                    bits, pixels->name, most_bits);
    bits = bits ? bits : pixels->bits;
    bool says_nothing = raw_format_is_yuv(format) || (pixels->type == SAMPLE_U8 && bits == 8);
    format->white = says_nothing ? 0 : (1 << bits) - 1;
    return true;
}

static bool finish(struct raw_format *format, int stride, int bits, struct error *error)
{
    if (!shape_check((struct shape){format->width, format->height, 1, SAMPLE_U8}, error) ||
        !check_stride(format, stride, error))
        return false;
    lay_out(format, stride);
    return find_white(format, bits, error);
}

bool raw_format_parse(struct raw_format *format, const char *text, int stride, int bits,
                      struct error *error)
{
    char width[10], height[10];
    int name_at = 0;
    if (sscanf(text, "%9[0-9]%*1[xX]%9[0-9]:%n", width, height, &name_at) != 2 || !name_at)
        return FAIL(error, ERROR_BAD_REQUEST,
                    "--raw %s: expected WxH:FORMAT, such as 1920x1080:rgb24", text);
    *format = (struct raw_format){.width = atoi(width), .height = atoi(height)};
    return find_pixels(format, text + name_at, error) && finish(format, stride, bits, error);
}

bool raw_format_from_rows(struct raw_format *format, const char *name, int64_t rows,
                          int64_t row_bytes, int bits, struct error *error)
{
    *format = (struct raw_format){0};
    if (!find_pixels(format, name, error))
        return false;
    if (MAX(rows, row_bytes) > INT32_MAX)
        return FAIL(error, ERROR_LIMIT, "the frame is past the limit of %d a side", SHAPE_MAX_SIDE);
    const struct pixel_format *pixels = format->pixels;
    struct group group = find_group(pixels);
    int shifts = pixels->chroma_shift_x + pixels->chroma_shift_y;
    int halves = pixels->order >= PIXELS_Y_UV ? 2 + (4 >> shifts) : 2; /* of the height */
    format->width = (int)(row_bytes / group.bytes * group.pixels);
    format->height = (int)(2 * rows / halves);
    if (row_bytes % group.bytes || 2 * rows % halves ||
        format->width % (1 << pixels->chroma_shift_x) ||
        format->height % (1 << pixels->chroma_shift_y))
        return FAIL(error, ERROR_BAD_REQUEST,
                    "%" PRId64 " rows of %" PRId64 " bytes are no %s frame: for WxH pixels it has "
                    "%g * H rows of %g * W bytes%s",
                    rows, row_bytes, pixels->name, halves / 2.0,
                    (double)group.bytes / (double)group.pixels, shifts ? ", and W is even" : "");
    return finish(format, 0, bits, error);
}

bool raw_format_check_total(const struct raw_format *format, uint64_t found, struct error *error)
{
    if (found > 0 && found % format->bytes == 0)
        return true;
    char one[LIST_SIZE] = "", several[LIST_SIZE] = "", padded[64] = "", height[64] = "";
    struct raw_format other = *format;
    for (int i = 0; i < COUNT_OF(pixel_formats) && found > 0; i++) {
        other.pixels = &pixel_formats[i];
        lay_out(&other, 0);
        if (found % other.bytes == 0)
            list_add(found == other.bytes ? one : several, other.pixels->name);
    }
    other = *format;
    lay_out(&other, (size_t)round((double)found / (double)format->bytes * (double)format->pitch));
    size_t least = find_row_bytes(format);
    if (other.bytes == found && other.pitch > least && other.pitch < 2 * least)
        snprintf(padded, sizeof padded, " Padded rows would fit with --stride %zu.", other.pitch);
    other = *format;
    double rows = round((double)found / (double)format->bytes * format->height);
    other.height = (int)MIN(rows, SHAPE_MAX_SIDE);
    lay_out(&other, format->pitch);
    if (found > 0 && other.bytes == found &&
        abs(other.height - format->height) < format->height / 8)
        snprintf(height, sizeof height, " One frame of %dx%d would fit.", other.width,
                 other.height);
    return FAIL(error, ERROR_BAD_FILE,
                "expected frames of %zu bytes for %dx%d %s, and found %" PRIu64 " bytes. Formats "
                "that would fit at this size, as one frame: %s; as several: %s.%s%s",
                format->bytes, format->width, format->height, format->pixels->name, found,
                *one ? one : "none", *several ? several : "none", padded, height);
}

bool raw_format_is_yuv(const struct raw_format *format)
{
    return format->pixels->order >= PIXELS_YUYV;
}
