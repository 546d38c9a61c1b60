/* Pixels in host memory, top row first, in native byte order. */
#pragma once

#include "base/blob.h"
#include "kernels/shape.h"

enum { SHAPE_MAX_SIDE = 65535, SHAPE_MAX_PIXELS = 1 << 30 };

struct bitmap {
    struct shape shape;
    size_t pitch;       /* bytes from one row to the next */
    struct blob *bytes; /* one reference */
};

/* Lowers the limit from SHAPE_MAX_PIXELS. Call it before any thread starts. */
void shape_limit_pixels(int most);
int shape_most_pixels(void);

/* Refuses a shape that is empty or past the limits. */
bool shape_check(struct shape shape, struct error *error);
bool shape_equal(struct shape a, struct shape b);

/* Shrinks it, in proportion, until no side is longer than `longest`. */
struct shape shape_fit(struct shape shape, int longest);

size_t shape_row_bytes(struct shape shape);
size_t shape_bytes(struct shape shape);

/* Sets the channels and type from a name such as "rgba8" or "r32f". */
bool shape_parse_format(struct shape *shape, const char *format, struct error *error);

size_t sample_bytes(enum sample_type type);

/* As NumPy names it: "uint8", "uint16", "float16" or "float32". */
const char *sample_name(enum sample_type type);

/* Checks the shape, and allocates uninitialised rows with no padding. */
bool bitmap_create(struct bitmap *bitmap, struct shape shape, struct error *error);

/* Leaves it zeroed, and accepts a zeroed one. */
void bitmap_release(struct bitmap *bitmap);

static inline uint8_t *bitmap_row(const struct bitmap *bitmap, int y)
{
    return bitmap->bytes->data + (size_t)y * bitmap->pitch;
}
