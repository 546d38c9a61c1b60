#include "sources/array.h"

#include "base/workers.h"

struct array array_packed(const void *data, enum element element, int width, int height,
                          int channels)
{
    long long size = element_bytes(element);
    struct array array = {
        .data = data,
        .element = element,
        .count = 1,
        .height = height,
        .width = width,
        .channels = channels,
        .row_stride = size * channels * width,
        .column_stride = size * channels,
    };
    array_set_channel_stride(&array, size);
    return array;
}

void array_set_channel_stride(struct array *array, long long stride)
{
    for (int c = 0; c < 4; c++)
        array->channel_offsets[c] = c * stride;
}

void array_spread_grey(struct array *array)
{
    long long *offsets = array->channel_offsets;
    offsets[3] = offsets[1];
    offsets[1] = offsets[2] = offsets[0];
    array->channels = 4;
}

void array_orient(struct array *array, int orientation)
{
    if (orientation >= 5 && orientation <= 8) {
        struct array stored = *array;
        array->width = stored.height;
        array->height = stored.width;
        array->column_stride = stored.row_stride;
        array->row_stride = stored.column_stride;
        orientation -= 4;
    }
    if (orientation == 2 || orientation == 3) {
        array->data += (array->width - 1) * array->column_stride;
        array->column_stride = -array->column_stride;
    }
    if (orientation == 3 || orientation == 4) {
        array->data += (array->height - 1) * array->row_stride;
        array->row_stride = -array->row_stride;
    }
}

bool array_shape(const struct array *array, struct shape *shape, struct error *error)
{
    *shape = (struct shape){array->width, array->height, array->channels,
                            element_sample_type(array->element)};
    if (!shape_check(*shape, error))
        return false;
    if (array->count < 1)
        return FAIL(error, ERROR_BAD_FILE, "the batch has no images");
    long long columns = (long long)ceil(sqrt(array->count));
    long long width = columns * array->width;
    long long height = (array->count + columns - 1) / columns * array->height;
    if (width > SHAPE_MAX_SIDE || height > SHAPE_MAX_SIDE)
        return FAIL(error, ERROR_LIMIT,
                    "%d images of %dx%d make a grid of %lldx%lld, past the limit of %d a side",
                    array->count, array->width, array->height, width, height, SHAPE_MAX_SIDE);
    shape->width = (int)width;
    shape->height = (int)height;
    return shape_check(*shape, error);
}

static bool is_bitmap_already(const struct array *array, struct shape shape)
{
    long long size = element_bytes(array->element);
    for (int c = 0; c < array->channels; c++)
        if (array->channel_offsets[c] != c * size)
            return false;
    bool is_kept = shape.type != SAMPLE_F32 || array->element == ELEMENT_F32;
    return is_kept && array->count == 1 && (size == 1 || !array->is_swapped) &&
           array->column_stride == size * array->channels &&
           array->row_stride >= (long long)shape_row_bytes(shape) &&
           (uintptr_t)array->data % 16 == 0;
}

static void unpack_rows(void *context, int first, int end)
{
    const struct unpack_args *args = context;
    unpack_kernel.run_rows(args, args->to.shape.width, first, end);
}

bool array_to_bitmap(const struct array *array, struct blob *bytes, struct bitmap *bitmap,
                     struct error *error)
{
    struct shape shape;
    if (!array_shape(array, &shape, error))
        return false;
    if (is_bitmap_already(array, shape)) {
        size_t offset = array->data - bytes->data;
        *bitmap = (struct bitmap){shape, array->row_stride,
                                  blob_slice(bytes, offset, bytes->size - offset)};
        return true;
    }
    if (!bitmap_create(bitmap, shape, error))
        return false;
    struct unpack_args args = {
        .from = *array,
        .columns = shape.width / array->width,
        .to = {.shape = shape, .data = bitmap->bytes->data, .pitch = (long long)bitmap->pitch},
    };
    workers_split(shape.height, unpack_rows, &args);
    return true;
}

bool array_to_image(struct gpu *gpu, const struct array *array, struct image **slot,
                    struct error *error)
{
    struct shape shape;
    if (!array_shape(array, &shape, error))
        return false;
    struct unpack_args args = {.from = *array, .columns = shape.width / array->width};
    return image_reserve(gpu, slot, shape, error) &&
           image_plane(*slot, ACCESS_WRITE, &args.to, error) &&
           gpu_launch(gpu, &unpack_kernel, &args, shape.width, shape.height, error);
}

struct meaning meaning_of_samples(enum sample_type type)
{
    return (struct meaning){.is_colour = type == SAMPLE_U8};
}

struct meaning meaning_of_levels(enum sample_type type, unsigned most)
{
    if (type == SAMPLE_U8 && most == 255)
        return meaning_of_samples(type);
    return (struct meaning){.has_range = true, .range = {0, most}};
}
