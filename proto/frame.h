/* The bytes of a frame message, as README.md beside this file specifies them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { FRAME_HEADER_SIZE = 44, FRAME_PART_HEADER_SIZE = 12, FRAME_ANNOTATION_HEADER_SIZE = 13 };

enum frame_codec { FRAME_JPEG = 1, FRAME_PNG = 2, FRAME_H264 = 3 };

enum frame_flag {
    FRAME_IS_WHOLE = 1,        /* needs no earlier frame */
    FRAME_IS_LOSSLESS = 2,     /* once it is drawn, the whole picture is exact */
    FRAME_HAS_ANNOTATIONS = 4, /* they follow the last part */
};

struct frame_header {
    uint8_t codec, flags;
    uint32_t number, revision;
    uint16_t width, height;
    uint64_t rendered_at; /* microseconds since the Unix epoch */
    float shown[4];       /* the rectangle of the data: x, y, width, height */
    uint32_t part_count;
};

/* `length` bytes of a file or an access unit follow it. */
struct frame_part {
    uint16_t x, y, width, height;
    uint32_t length;
};

/* The name follows it, and then `length` bytes of a JSON value that has `size` in all. */
struct frame_annotation {
    uint32_t size, offset, length;
    uint8_t name_length;
};

void frame_write_header(uint8_t to[FRAME_HEADER_SIZE], const struct frame_header *header);
void frame_write_part(uint8_t to[FRAME_PART_HEADER_SIZE], const struct frame_part *part);
void frame_write_annotation(uint8_t to[FRAME_ANNOTATION_HEADER_SIZE],
                            const struct frame_annotation *annotation);

/* Checks a whole message: its codec is known, and every part is complete and inside the picture.
 * Returns where the first part starts, or NULL. */
const uint8_t *frame_read_header(const uint8_t *message, size_t size, struct frame_header *header);

/* Reads a part of a message that has been checked. Returns its bytes, which the next one follows.
 */
const uint8_t *frame_read_part(const uint8_t *from, struct frame_part *part);
