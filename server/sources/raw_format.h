/* Raw frames, in FFmpeg's pixel formats and MIPI's packed ones. */
#pragma once

#include "base/bitmap.h"
#include "data/array.h"

enum pixel_order {
    PIXELS_PLAIN, /* as an image has it */
    PIXELS_BGR,
    PIXELS_MIPI,
    PIXELS_YUYV, /* the first of the YUV ones */
    PIXELS_UYVY,
    PIXELS_Y_UV, /* a plane of luma, then one of chroma pairs */
    PIXELS_Y_VU,
    PIXELS_Y_U_V,
};

struct pixel_format {
    const char *name;
    enum pixel_order order;
    int channels; /* of the image that it becomes */
    enum sample_type type;
    int bits; /* in use, if fewer than the type has */
    enum bayer bayer;
    int chroma_shift_x, chroma_shift_y; /* 1 if two columns, or two rows, share their chroma */
};

struct raw_format {
    const struct pixel_format *pixels;
    int width, height;
    size_t pitch, chroma_pitch; /* bytes from one row to the next */
    size_t bytes;               /* of one frame */
    int white;                  /* the largest value, if the bits in use are known; or 0 */
};

/* `text` is WxH:FORMAT. `stride` and `bits` are 0 if they were not given. */
bool raw_format_parse(struct raw_format *format, const char *text, int stride, int bits,
                      struct error *error);

/* For a frame that comes as a 2-D array with its planes one under the other, as OpenCV holds them.
 * The array has `rows` rows of `row_bytes`, with no gaps. */
bool raw_format_from_rows(struct raw_format *format, const char *name, int64_t rows,
                          int64_t row_bytes, int bits, struct error *error);

/* Fails unless `found` bytes are one or more whole frames, and then names formats that would fit.
 */
bool raw_format_check_total(const struct raw_format *format, uint64_t found, struct error *error);

/* Makes an array of one frame's bytes, and takes a reference to them. */
bool raw_format_wrap(const struct raw_format *format, struct blob *frame, struct array *array,
                     struct error *error);

/* Says that an array from a program holds a frame in the YUV or MIPI format `name`, with its planes
 * one under the other, as OpenCV has them. `bits` is 0 if it was not given. */
bool raw_format_apply(struct array *array, const char *name, int bits, struct error *error);

bool raw_format_is_yuv(const struct raw_format *format);
