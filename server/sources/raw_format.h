/* Raw frames, in FFmpeg's pixel formats. */
#pragma once

#include "sources/array.h"

struct raw_format {
    const struct pixel_format *pixels;
    int width, height;
    int stride;   /* as it was given: 0 for rows with no padding */
    size_t bytes; /* of one frame */
    struct meaning meaning;
};

/* `text` is WxH:FORMAT. `stride` and `bits` are 0 if they were not given. */
bool raw_format_parse(struct raw_format *format, const char *text, int stride, int bits,
                      struct error *error);

/* Fails unless `found` bytes are one or more whole frames, and then names formats that would fit.
 */
bool raw_format_check_total(const struct raw_format *format, uint64_t found, struct error *error);

/* Reserves `*slot`, and queues filling it. `scratch` is for frames that a kernel must convert. */
bool raw_format_upload(const struct raw_format *format, struct gpu *gpu, struct blob *frame,
                       struct gpu_buffer *scratch, struct image **slot, struct error *error);
