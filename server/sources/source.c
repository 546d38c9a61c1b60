/* What the rest of the server asks of the formats, apart from opening a pass. */
#include "sources/source.h"

#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "sources/series.h"
#include "sources/table.h"

bool source_is_image_path(const char *path)
{
    return decoder_extension(path) || format_is_foreign(path) || series_is_path(path);
}

bool source_refuse(const char *path, struct error *error)
{
    uint8_t bytes[SIGNATURE_REACH];
    int fd = file_open(path, error);
    int64_t count = fd < 0 ? 0 : file_read_at(fd, bytes, sizeof bytes, 0);
    if (fd >= 0)
        close(fd);
    format_refuse_foreign(&(struct blob){.data = bytes, .size = MAX(count, 0)}, path, error);
    error_prefix(error, "%s", path);
    return false;
}

static bool decode_bytes(struct blob *file, struct decoded *decoded, struct error *error)
{
    struct input *input = input_from_blob(file);
    bool ok = decode_any(input, NULL, NULL, decoded, error);
    input_unref(input);
    return ok;
}

/* A file that is opened says so when it is shown. A POST must say so in its answer. */
static bool check_size(const struct array *array, struct error *error)
{
    struct array guessed = *array;
    if (array->rank == 1)
        return true;
    if (!array_guess_layout(&guessed, error))
        return false;
    int width = (int)guessed.axes[array_find_axis(&guessed, 'W')].size;
    int height = (int)guessed.axes[array_find_axis(&guessed, 'H')].size;
    return shape_check((struct shape){width, height, 1, SAMPLE_U8}, error);
}

struct frame *source_decode_frame(struct blob *file, struct error *error)
{
    struct decoded decoded;
    struct frame *frame =
        decode_bytes(file, &decoded, error) ? frame_from_decoded(&decoded, error) : NULL;
    if (frame && !frame_find(frame, DATA_GEOMETRY) && !check_size(&decoded.array, error)) {
        frame_unref(frame);
        frame = NULL;
    }
    decoded_release(&decoded);
    return frame;
}

/* Gives the first picture of an array as (H, W, C), with up to four channels. */
static bool read_first_picture(struct array *array, struct array *picture, struct error *error)
{
    if (!array_guess_layout(array, error))
        return false;
    struct box box = array_whole_box(array);
    for (int i = 0; i < array->rank; i++)
        if (!strchr("HW", array->layout[i]))
            box.count[i] =
                array->layout[i] == 'C' && i >= array->page_rank ? MIN(box.count[i], 4) : 1;
    if (!array_read(array, &box, picture, error))
        return false;
    struct array part = *picture;
    picture->rank = 3;
    for (int i = 0; i < 3; i++) {
        int axis = array_find_axis(array, "HWC"[i]);
        picture->axes[i] = axis < 0 ? (struct axis){.size = 1} : part.axes[axis];
        if (axis >= 0 && array->axes[axis].is_reversed)
            array_flip(picture, i);
    }
    return true;
}

/* What a shader expects to sample: grey or colours, with 0 as black. */
static void paint_pixel(const struct array *picture, const struct appearance *appearance,
                        const uint8_t *from, struct shape shape, uint8_t *to)
{
    const struct blob *palette = appearance->palette;
    bool has_grey_and_alpha = picture->axes[2].size == 2 && shape.channels == 4;
    double white = shape.type == SAMPLE_U8 && appearance->has_range ? appearance->range[1]
                                                                    : sample_scale(shape.type);
    for (int c = 0; c < shape.channels; c++) {
        int channel = palette ? 0 : has_grey_and_alpha ? c / 3 : c;
        double value = element_value(from + channel * picture->axes[2].stride, picture->element,
                                     picture->is_swapped);
        if (palette)
            to[c] = palette->data[MIN(4 * (size_t)fmax(value, 0), palette->size - 4) + c];
        else
            sample_store(to, c, shape.type,
                         (float)((appearance->is_min_white ? white - value : value) / white));
    }
}

static bool paint(const struct array *picture, const struct appearance *appearance,
                  struct bitmap *bitmap, struct error *error)
{
    bool has_four = appearance->palette || appearance->alpha >= ALPHA_STRAIGHT;
    struct shape shape = {(int)picture->axes[1].size, (int)picture->axes[0].size,
                          has_four ? 4 : (int)picture->axes[2].size,
                          appearance->palette ? SAMPLE_U8 : element_sample_type(picture->element)};
    if (!bitmap_create(bitmap, shape, error))
        return false;
    size_t pixel_bytes = shape.channels * sample_bytes(shape.type);
    for (int y = 0; y < shape.height; y++)
        for (int x = 0; x < shape.width; x++)
            paint_pixel(picture, appearance,
                        picture->data + y * picture->axes[0].stride + x * picture->axes[1].stride,
                        shape, bitmap_row(bitmap, y) + x * pixel_bytes);
    return true;
}

bool source_decode_bitmap(struct blob *file, struct bitmap *bitmap, struct error *error)
{
    *bitmap = (struct bitmap){0};
    struct decoded decoded;
    struct array picture = {0};
    bool ok = decode_bytes(file, &decoded, error) &&
              read_first_picture(&decoded.array, &picture, error) &&
              paint(&picture, &decoded.array.appearance, bitmap, error);
    array_release(&picture);
    decoded_release(&decoded);
    return ok;
}
