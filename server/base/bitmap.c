#include "base/bitmap.h"

#include <string.h>
#include <strings.h>

#include "base/memory.h"

static const struct {
    const char *name, *suffix;
    size_t bytes;
} samples[] = {
    [SAMPLE_U8] = {"uint8", "8", 1},
    [SAMPLE_U16] = {"uint16", "16", 2},
    [SAMPLE_F16] = {"float16", "16f", 2},
    [SAMPLE_F32] = {"float32", "32f", 4},
};

size_t sample_bytes(enum sample_type type)
{
    return samples[type].bytes;
}

const char *sample_name(enum sample_type type)
{
    return samples[type].name;
}

static int most_pixels = SHAPE_MAX_PIXELS;

void shape_limit_pixels(int most)
{
    most_pixels = most;
}

int shape_most_pixels(void)
{
    return most_pixels;
}

bool shape_check(struct shape shape, struct error *error)
{
    if (shape.width < 1 || shape.height < 1)
        return FAIL(error, ERROR_BAD_FILE, "an image of %dx%d is empty", shape.width, shape.height);
    if (shape.channels < 1 || shape.channels > 4)
        return FAIL(error, ERROR_BAD_FILE, "an image has 1 to 4 channels, not %d", shape.channels);
    if (MAX(shape.width, shape.height) > SHAPE_MAX_SIDE ||
        (int64_t)shape.width * shape.height > most_pixels)
        return FAIL(error, ERROR_LIMIT,
                    "an image of %dx%d is past the limit of %d a side and %d pixels (--max-pixels)",
                    shape.width, shape.height, SHAPE_MAX_SIDE, most_pixels);
    return true;
}

bool shape_equal(struct shape a, struct shape b)
{
    return a.width == b.width && a.height == b.height && a.channels == b.channels &&
           a.type == b.type;
}

struct shape shape_fit(struct shape shape, int longest)
{
    int64_t side = MAX(shape.width, shape.height);
    if (side > longest) {
        shape.width = (int)MAX(((int64_t)shape.width * longest + side / 2) / side, 1);
        shape.height = (int)MAX(((int64_t)shape.height * longest + side / 2) / side, 1);
    }
    return shape;
}

size_t shape_row_bytes(struct shape shape)
{
    return (size_t)shape.width * shape.channels * sample_bytes(shape.type);
}

size_t shape_bytes(struct shape shape)
{
    return shape_row_bytes(shape) * shape.height;
}

bool shape_parse_format(struct shape *shape, const char *format, struct error *error)
{
    size_t channels = strcspn(format, "0123456789");
    bool has_channels = channels > 0 && channels != 3 && strncasecmp(format, "rgba", channels) == 0;
    for (int type = 0; has_channels && type < COUNT_OF(samples); type++) {
        if (strcasecmp(format + channels, samples[type].suffix) == 0) {
            shape->channels = (int)channels;
            shape->type = type;
            return true;
        }
    }
    return FAIL(error, ERROR_BAD_FILE,
                "unknown format \"%s\": write r, rg or rgba, then 8, 16, 16f or 32f", format);
}

bool bitmap_create(struct bitmap *bitmap, struct shape shape, struct error *error)
{
    *bitmap = (struct bitmap){0};
    if (!shape_check(shape, error))
        return false;
    *bitmap =
        (struct bitmap){shape, shape_row_bytes(shape), blob_create(shape_bytes(shape), error)};
    return bitmap->bytes != NULL;
}

void bitmap_release(struct bitmap *bitmap)
{
    blob_unref(bitmap->bytes);
    *bitmap = (struct bitmap){0};
}
