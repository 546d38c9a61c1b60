#include "encode/npy.h"

#include <stdio.h>
#include <string.h>

#define PREAMBLE                                                                                   \
    "\x93NUMPY\x01\x00\x76\x00" /* version 1.0, and the length of the rest of the header */

enum { PREAMBLE_SIZE = sizeof PREAMBLE - 1, HEADER_SIZE = 128 };

struct blob *encode_npy(const struct bitmap *bitmap, struct error *error)
{
    static const char *const types[] = {
        [SAMPLE_U8] = "|u1", [SAMPLE_U16] = "<u2", [SAMPLE_F16] = "<f2", [SAMPLE_F32] = "<f4"};
    struct shape shape = bitmap->shape;
    struct blob *file = blob_create(HEADER_SIZE + shape_bytes(shape), error);
    if (!file)
        return NULL;
    char channels[16] = "", description[HEADER_SIZE - PREAMBLE_SIZE];
    if (shape.channels > 1)
        snprintf(channels, sizeof channels, ", %d", shape.channels);
    snprintf(description, sizeof description,
             "{'descr': '%s', 'fortran_order': False, 'shape': (%d, %d%s), }", types[shape.type],
             shape.height, shape.width, channels);
    memcpy(file->data, PREAMBLE, PREAMBLE_SIZE);
    sprintf((char *)file->data + PREAMBLE_SIZE, "%-*s\n", HEADER_SIZE - PREAMBLE_SIZE - 1,
            description);

    size_t length = shape_row_bytes(shape);
    for (int y = 0; y < shape.height; y++)
        memcpy(file->data + HEADER_SIZE + y * length, bitmap_row(bitmap, y), length);
    return file;
}
