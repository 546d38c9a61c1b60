#include "passes/kernel/layout.h"

#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "passes/header.h"

/* The key that is being read, so that an error can give its line. */
struct reader {
    const json_t *header;
    const char *key;
};

static bool read_size(struct reader *reader, struct layout *layout, struct error *error)
{
    json_t *size = json_object_get(reader->header, reader->key = "SIZE");
    json_int_t width, height;
    if (!size)
        return true;
    if (json_unpack(size, "[II!]", &width, &height) != 0 || MIN(width, height) < 1 ||
        MAX(width, height) > SHAPE_MAX_SIDE)
        return FAIL(error, ERROR_COMPILE, "SIZE must be [width, height], each from 1 to %d",
                    SHAPE_MAX_SIDE);
    layout->width = (int)width;
    layout->height = (int)height;
    return shape_check((struct shape){layout->width, layout->height, 1, SAMPLE_U8}, error);
}

static bool read_range(struct reader *reader, struct layout *layout, struct error *error)
{
    json_t *range = json_object_get(reader->header, reader->key = "RANGE");
    layout->has_range = range;
    return !range ||
           (json_unpack(range, "[FF!]", &layout->range[0], &layout->range[1]) == 0 &&
            layout->range[0] < layout->range[1]) ||
           FAIL(error, ERROR_COMPILE, "RANGE must be [low, high], in stored values");
}

/* `words` are parted by ", ". `*choice` is left alone if the key is absent. */
static bool read_choice(struct reader *reader, const char *key, const char *words, int *choice,
                        struct error *error)
{
    const char *given = header_text(reader->header, reader->key = key);
    if (!json_object_get(reader->header, key))
        return true;
    *choice = 0;
    for (const char *word = words; *word; ++*choice) {
        size_t length = strcspn(word, ",");
        if (strlen(given) == length && strncasecmp(given, word, length) == 0)
            return true;
        word += length + strspn(word + length, ", ");
    }
    return FAIL(error, ERROR_COMPILE, "%s must be one of: %s", key, words);
}

bool layout_read(struct layout *layout, const json_t *header, const char *path, const char *code,
                 struct error *error)
{
    struct reader reader = {header, NULL};
    int bayer = BAYER_NONE, draw = 0, colour = PAINT_COLOUR;
    if (read_size(&reader, layout, error) && read_range(&reader, layout, error) &&
        read_choice(&reader, "BAYER", "none, rggb, bggr, grbg, gbrg", &bayer, error) &&
        read_choice(&reader, "DRAW", "surface, points", &draw, error) &&
        read_choice(&reader, "COLOR", "none, value, packed", &colour, error)) {
        layout->bayer = bayer;
        layout->starts_as_points = draw;
        layout->paint = colour;
        return true;
    }
    error_prefix(error, "%s:%d", path, header_line_of(code, reader.key));
    error->code = ERROR_COMPILE;
    return false;
}
