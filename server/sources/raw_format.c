#include "sources/raw_format.h"

#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

#include "base/memory.h"
#include "kernels/camera_yuv.h"

enum packing { PACKING_RGB, PACKING_BGR, PACKING_YUYV, PACKING_NV12 };

static const struct pixel_format {
    const char *name;
    int channels;
    enum element element;
    enum packing packing;
    enum bayer bayer;
} pixel_formats[] = {
    {"gray", 1, ELEMENT_U8, PACKING_RGB, BAYER_NONE},
    {"gray16le", 1, ELEMENT_U16, PACKING_RGB, BAYER_NONE},
    {"grayf32le", 1, ELEMENT_F32, PACKING_RGB, BAYER_NONE},
    {"rgb24", 3, ELEMENT_U8, PACKING_RGB, BAYER_NONE},
    {"bgr24", 3, ELEMENT_U8, PACKING_BGR, BAYER_NONE},
    {"rgba", 4, ELEMENT_U8, PACKING_RGB, BAYER_NONE},
    {"bgra", 4, ELEMENT_U8, PACKING_BGR, BAYER_NONE},
    {"rgb48le", 3, ELEMENT_U16, PACKING_RGB, BAYER_NONE},
    {"rgba64le", 4, ELEMENT_U16, PACKING_RGB, BAYER_NONE},
    {"yuyv422", 3, ELEMENT_U8, PACKING_YUYV, BAYER_NONE},
    {"nv12", 3, ELEMENT_U8, PACKING_NV12, BAYER_NONE},
    {"bayer_rggb8", 1, ELEMENT_U8, PACKING_RGB, BAYER_RGGB},
    {"bayer_bggr8", 1, ELEMENT_U8, PACKING_RGB, BAYER_BGGR},
    {"bayer_grbg8", 1, ELEMENT_U8, PACKING_RGB, BAYER_GRBG},
    {"bayer_gbrg8", 1, ELEMENT_U8, PACKING_RGB, BAYER_GBRG},
    {"bayer_rggb16le", 1, ELEMENT_U16, PACKING_RGB, BAYER_RGGB},
    {"bayer_bggr16le", 1, ELEMENT_U16, PACKING_RGB, BAYER_BGGR},
    {"bayer_grbg16le", 1, ELEMENT_U16, PACKING_RGB, BAYER_GRBG},
    {"bayer_gbrg16le", 1, ELEMENT_U16, PACKING_RGB, BAYER_GBRG},
};

enum { LIST_SIZE = 400 };

static size_t round_up_to_even(int count)
{
    return (size_t)count + count % 2;
}

/* With no padding. For NV12 it is the first plane's. */
static size_t row_bytes(const struct raw_format *format)
{
    const struct pixel_format *pixels = format->pixels;
    if (pixels->packing == PACKING_YUYV)
        return 2 * round_up_to_even(format->width);
    int channels = pixels->packing == PACKING_NV12 ? 1 : pixels->channels;
    return (size_t)format->width * channels * element_bytes(pixels->element);
}

static size_t pitch(const struct raw_format *format)
{
    return format->stride ? (size_t)format->stride : row_bytes(format);
}

static size_t nv12_chroma_pitch(const struct raw_format *format)
{
    return MAX(pitch(format), round_up_to_even(format->width));
}

static size_t frame_bytes(const struct raw_format *format)
{
    size_t chroma_rows = format->pixels->packing == PACKING_NV12 ? (format->height + 1) / 2 : 0;
    return pitch(format) * format->height + nv12_chroma_pitch(format) * chroma_rows;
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
    return FAIL(error, ERROR_BAD_REQUEST, "--raw: unknown format \"%s\"; there are %s", name,
                names);
}

static bool check_stride(const struct raw_format *format, struct error *error)
{
    int size = element_bytes(format->pixels->element);
    if (format->stride < 0 || pitch(format) < row_bytes(format))
        return FAIL(error, ERROR_BAD_REQUEST,
                    "--stride %d is too short: it is in bytes, and a row of %d %s pixels has %zu",
                    format->stride, format->width, format->pixels->name, row_bytes(format));
    if (format->stride % size != 0)
        return FAIL(error, ERROR_BAD_REQUEST, "--stride %d is no multiple of a sample's %d bytes",
                    format->stride, size);
    return true;
}

static bool find_meaning(struct raw_format *format, int bits, struct error *error)
{
    const struct pixel_format *pixels = format->pixels;
    enum sample_type type = element_sample_type(pixels->element);
    int most_bits = 8 * element_bytes(pixels->element);
    if (bits && type == SAMPLE_F32)
        return FAIL(error, ERROR_BAD_REQUEST, "--bits is for integers, and %s has floats",
                    pixels->name);
    if (bits < 0 || bits > most_bits)
        return FAIL(error, ERROR_BAD_REQUEST, "--bits %d does not fit %s, which has %d a sample",
                    bits, pixels->name, most_bits);
    format->meaning = bits ? meaning_of_levels(type, (1u << bits) - 1) : meaning_of_samples(type);
    format->meaning.bayer = pixels->bayer;
    return true;
}

bool raw_format_parse(struct raw_format *format, const char *text, int stride, int bits,
                      struct error *error)
{
    char width[10], height[10];
    int name_at = 0;
    if (sscanf(text, "%9[0-9]%*1[xX]%9[0-9]:%n", width, height, &name_at) != 2 || !name_at)
        return FAIL(error, ERROR_BAD_REQUEST,
                    "--raw %s: expected WxH:FORMAT, such as 1920x1080:rgb24", text);
    *format = (struct raw_format){.width = atoi(width), .height = atoi(height), .stride = stride};
    if (!shape_check((struct shape){format->width, format->height, 1, SAMPLE_U8}, error) ||
        !find_pixels(format, text + name_at, error) || !check_stride(format, error))
        return false;
    format->bytes = frame_bytes(format);
    return find_meaning(format, bits, error);
}

bool raw_format_check_total(const struct raw_format *format, uint64_t found, struct error *error)
{
    if (found > 0 && found % format->bytes == 0)
        return true;
    char one[LIST_SIZE] = "", several[LIST_SIZE] = "", padded[64] = "";
    struct raw_format other = {.width = format->width, .height = format->height};
    for (int i = 0; i < COUNT_OF(pixel_formats) && found > 0; i++) {
        other.pixels = &pixel_formats[i];
        if (found % frame_bytes(&other) == 0)
            list_add(found == frame_bytes(&other) ? one : several, other.pixels->name);
    }
    uint64_t stride = found / format->height;
    if (format->pixels->packing != PACKING_NV12 && found % format->height == 0 &&
        stride > row_bytes(format) && stride < 2 * row_bytes(format))
        snprintf(padded, sizeof padded, " Padded rows would fit with --stride %" PRIu64 ".",
                 stride);
    return FAIL(error, ERROR_BAD_FILE,
                "expected frames of %zu bytes for %dx%d %s, and found %" PRIu64 " bytes. Formats "
                "that would fit at this size, as one frame: %s; as several: %s.%s",
                format->bytes, format->width, format->height, format->pixels->name, found,
                *one ? one : "none", *several ? several : "none", padded);
}

static bool convert_yuv(const struct raw_format *format, struct gpu *gpu, const uint8_t *frame,
                        struct image **slot, struct error *error)
{
    long long luma_pitch = (long long)pitch(format);
    struct camera_yuv_args args = {frame,      frame + 1,  frame + 3, 2, 4,
                                   luma_pitch, luma_pitch, 0,         {}};
    if (format->pixels->packing == PACKING_NV12) {
        args.u = frame + luma_pitch * format->height;
        args.v = args.u + 1;
        args.luma_step = 1;
        args.chroma_step = 2;
        args.chroma_pitch = (long long)nv12_chroma_pitch(format);
        args.chroma_shift = 1;
    }
    struct shape shape = {format->width, format->height, 3, SAMPLE_U8};
    return image_reserve(gpu, slot, shape, error) &&
           image_plane(*slot, ACCESS_WRITE, &args.to, error) &&
           gpu_launch(gpu, &camera_yuv_kernel, &args, shape.width, shape.height, error);
}

static bool convert_bgr(const struct raw_format *format, struct gpu *gpu, const uint8_t *frame,
                        struct image **slot, struct error *error)
{
    struct array array =
        array_packed(frame, ELEMENT_U8, format->width, format->height, format->pixels->channels);
    array.row_stride = (long long)pitch(format);
    array.channel_offsets[0] = 2;
    array.channel_offsets[2] = 0;
    return array_to_image(gpu, &array, slot, error);
}

bool raw_format_upload(const struct raw_format *format, struct gpu *gpu, struct blob *frame,
                       struct gpu_buffer *scratch, struct image **slot, struct error *error)
{
    const struct pixel_format *pixels = format->pixels;
    if (pixels->packing == PACKING_RGB) {
        struct shape shape = {format->width, format->height, pixels->channels,
                              element_sample_type(pixels->element)};
        return image_upload(gpu, slot, &(struct bitmap){shape, pitch(format), frame}, error);
    }
    if (!gpu_buffer_reserve(gpu, scratch, format->bytes, ON_DEVICE, error) ||
        !gpu_buffer_write(gpu, scratch, frame->data, format->bytes, error))
        return false;
    return pixels->packing == PACKING_BGR ? convert_bgr(format, gpu, scratch->data, slot, error)
                                          : convert_yuv(format, gpu, scratch->data, slot, error);
}
