/* Checks what the caller shows, and works out which axis is which. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "driver.h"
#include "stream.h"

/* The server's limits, so that the caller hears of them at once. */
enum { MOST_SIDE = 65535, MOST_PIXELS = 1 << 30, MOST_POINTS = 4096 * MOST_SIDE };

#define MOST_SPAN 0x1p47 /* all the addresses that there are */

static const struct {
    const char *name;
    int bytes;
} types[] = {
    {"uint8", 1},   {"uint16", 2},  {"uint32", 4}, {"uint64", 8},  {"int8", 1},
    {"int16", 2},   {"int32", 4},   {"int64", 8},  {"float16", 2}, {"bfloat16", 2},
    {"float32", 4}, {"float64", 8}, {"bool", 1},
};

/* A name matches with or without its depth, since the array has a type of its own. */
static const struct named_format {
    const char *name;
    uint32_t channels, flags, bayer;
} named_formats[] = {
    {"gray", 1, 0, 0},           {"rgba", 4, 0, 0},          {"rgb", 3, 0, 0},
    {"bgra", 4, WIRE_IS_BGR, 0}, {"bgr", 3, WIRE_IS_BGR, 0}, {"bayer_rggb", 1, 0, 1},
    {"bayer_bggr", 1, 0, 2},     {"bayer_grbg", 1, 0, 3},    {"bayer_gbrg", 1, 0, 4},
};

static const char *const depths[] = {"", "8", "16", "16le", "24", "48le", "64le", "f32le"};

static int refuse(const farglass_array *array, const char *problem)
{
    char shape[128] = "";
    for (int i = 0, at = 0; i < array->rank && i < WIRE_AXES; i++)
        at += snprintf(shape + at, sizeof shape - at, "%s%" PRId64, i ? ", " : "", array->shape[i]);
    bool has_type = (unsigned)array->type <= FARGLASS_BOOL;
    return fail(FARGLASS_ERROR_ARGUMENT, "cannot show an array of shape (%s%s) and type %s: %s",
                shape, array->rank == 1 ? "," : "", has_type ? types[array->type].name : "unknown",
                problem);
}

static const char *guess_layout(const farglass_array *array)
{
    const int64_t *shape = array->shape;
    if (array->rank == 3)
        return shape[2] <= 4 ? "HWC" : shape[0] <= 4 ? "CHW" : "NHW";
    if (array->rank == 4)
        return shape[3] <= 4 ? "NHWC" : "NCHW";
    return "HW";
}

/* Like all that follow, returns what is wrong, or NULL. */
static const char *arrange(const farglass_array *array, const char *layout, struct wire_array *out)
{
    static const char letters[] = "NHWCnhwc";
    if ((unsigned)array->type > FARGLASS_BOOL)
        return "there is no such type";
    if (array->rank > WIRE_AXES || (int)strlen(layout) != array->rank)
        return "the layout needs one letter for each axis";
    *out = (struct wire_array){array->type, array->is_swapped, {1, 1, 1, 1}, {0}, 0};
    double packed = types[array->type].bytes;
    unsigned seen = 0;
    for (int i = array->rank - 1; i >= 0; i--) {
        const char *letter = strchr(letters, layout[i]);
        int axis = letter ? (int)(letter - letters) % WIRE_AXES : 0;
        if (!letter || seen & 1u << axis)
            return "a layout has H and W, and may have N and C, once each";
        seen |= 1u << axis;
        int64_t size = array->shape[i];
        if (size < 1)
            return "it is empty";
        double stride = size == 1 ? 0 : array->has_strides ? (double)array->strides[i] : packed;
        if (size > INT32_MAX || fabs(stride) * (double)size > MOST_SPAN)
            return "it is too large, or its strides are";
        out->sizes[axis] = (uint32_t)size;
        out->strides[axis] = (int64_t)stride;
        packed *= (double)size;
    }
    return array->data ? NULL : "its data is NULL";
}

static const char *check_grid(const uint32_t sizes[WIRE_AXES])
{
    int64_t columns = 1;
    while (columns * columns < sizes[WIRE_N])
        columns++;
    int64_t width = columns * sizes[WIRE_W];
    int64_t height = (sizes[WIRE_N] + columns - 1) / columns * sizes[WIRE_H];
    if (width > MOST_SIDE || height > MOST_SIDE || width * height > MOST_PIXELS)
        return "an image, or a batch's grid, has at most 65535 pixels a side and 2^30 in all "
               "(N x 3 positions are for points)";
    return NULL;
}

static const struct named_format *find_format(const char *name)
{
    for (int i = 0; i < COUNT_OF(named_formats); i++) {
        size_t length = strlen(named_formats[i].name);
        for (int j = 0; j < COUNT_OF(depths); j++)
            if (strncasecmp(name, named_formats[i].name, length) == 0 &&
                strcasecmp(name + length, depths[j]) == 0)
                return &named_formats[i];
    }
    return NULL;
}

static const char *apply_format(const char *name, struct wire_frame *frame)
{
    const struct named_format *format = find_format(name);
    if (!format)
        return "formats are gray, rgb24, rgba, bgr24, bgra and bayer_{rggb,bggr,grbg,gbrg}{8,16le}";
    if (format->channels != frame->samples.sizes[WIRE_C])
        return "the format has another number of channels";
    frame->flags = format->flags;
    frame->bayer = format->bayer;
    return NULL;
}

static const char *apply_range(const farglass_look *look, struct wire_frame *frame)
{
    const double *range = look->range;
    int most_bits =
        frame->samples.type <= FARGLASS_INT64 ? 8 * types[frame->samples.type].bytes : 0;
    if (look->bits < 0 || look->bits > most_bits)
        return "bits is for integers, and at most their width";
    if (look->bits)
        frame->range[1] = (double)(UINT64_MAX >> (64 - look->bits));
    if (range[0] == 0 && range[1] == 0)
        return NULL;
    memcpy(frame->range, range, sizeof frame->range);
    bool is_valid = isfinite(range[0]) && isfinite(range[1]) && range[0] != range[1];
    return is_valid ? NULL : "a range is two different finite numbers";
}

static const char *describe_image(const farglass_array *array, const farglass_look *look,
                                  struct wire_frame *frame)
{
    static const char accepted[] =
        "accepted are HW, HWC and CHW with up to 4 channels, and batches of those";
    if (array->rank < 2 || array->rank > WIRE_AXES)
        return accepted;
    const char *layout = look->layout ? look->layout : guess_layout(array);
    const char *problem = arrange(array, layout, &frame->samples);
    if (!problem &&
        (frame->samples.sizes[WIRE_C] > 4 || !strpbrk(layout, "Hh") || !strpbrk(layout, "Ww")))
        problem = accepted;
    if (!problem)
        problem = check_grid(frame->samples.sizes);
    if (!problem && look->format)
        problem = apply_format(look->format, frame);
    return problem ? problem : apply_range(look, frame);
}

/* The GPU that it is on, or -1. */
static int locate(const farglass_array *array)
{
    return array->memory == FARGLASS_MEMORY_HOST ? -1 : driver_find_device(array->data);
}

static int add_array(struct planned_frame *planned, const farglass_array *array,
                     struct wire_array *described)
{
    int device = locate(array);
    if (array->memory == FARGLASS_MEMORY_DEVICE && device < 0)
        return refuse(array, "it claims to be on a GPU, but CUDA does not know its address");
    size_t offset = 0;
    if (planned->plan_count == 0) {
        planned->device = device;
        planned->cuda_stream = array->cuda_stream;
    } else if (device == planned->device) {
        offset = (planned->plans[0].bytes + 15) / 16 * 16;
    } else {
        return refuse(array, "colours must be on the same device as their points");
    }
    planned->plans[planned->plan_count++] =
        copy_plan(array->data, described, types[array->type].bytes, offset, device >= 0);
    return FARGLASS_OK;
}

static int refuse_null(void)
{
    return fail(FARGLASS_ERROR_ARGUMENT, "the stream or the data is NULL");
}

int farglass_show_array(farglass_stream *stream, const farglass_array *array,
                        const farglass_look *look)
{
    static const farglass_look defaults;
    if (!stream || !array)
        return refuse_null();
    struct planned_frame planned = {0};
    const char *problem = describe_image(array, look ? look : &defaults, &planned.frame);
    if (problem)
        return refuse(array, problem);
    if (!stream_is_live(stream))
        return FARGLASS_OK;
    int status = add_array(&planned, array, &planned.frame.samples);
    return status == FARGLASS_OK ? slots_show(stream, &planned) : status;
}

static void describe_format(farglass_format format, farglass_array *array, farglass_look *look)
{
    static const farglass_type plain_types[] = {FARGLASS_UINT8, FARGLASS_UINT16, FARGLASS_FLOAT16,
                                                FARGLASS_FLOAT32};
    static const char *const patterns[] = {"bayer_rggb", "bayer_bggr", "bayer_grbg", "bayer_gbrg"};
    if (format <= FARGLASS_RGBA32F) {
        array->type = plain_types[(format - FARGLASS_R8) / 4];
        array->shape[2] = (format - FARGLASS_R8) % 4 + 1;
    } else if (format <= FARGLASS_BGRA8) {
        array->type = FARGLASS_UINT8;
        array->shape[2] = format == FARGLASS_BGR8 ? 3 : 4;
        look->format = format == FARGLASS_BGR8 ? "bgr" : "bgra";
    } else {
        array->type = plain_types[(format - FARGLASS_BAYER_RGGB8) / 4];
        array->shape[2] = 1;
        look->format = patterns[(format - FARGLASS_BAYER_RGGB8) % 4];
    }
}

int farglass_show(farglass_stream *stream, const farglass_image *image)
{
    if (!stream || !image)
        return refuse_null();
    if (image->format < FARGLASS_R8 || image->format > FARGLASS_BAYER_GBRG16)
        return fail(FARGLASS_ERROR_ARGUMENT, "the image needs a format, such as FARGLASS_R32F");
    farglass_array array = {.data = image->data,
                            .rank = 3,
                            .shape = {image->height, image->width},
                            .has_strides = true,
                            .cuda_stream = image->cuda_stream};
    farglass_look look = {"HWC", NULL, image->bits, {image->range[0], image->range[1]}};
    describe_format(image->format, &array, &look);
    array.strides[2] = types[array.type].bytes;
    array.strides[1] = array.strides[2] * array.shape[2];
    int64_t row = array.strides[1] * image->width;
    array.strides[0] = image->pitch ? (int64_t)image->pitch : row;
    if (array.strides[0] < row)
        return fail(FARGLASS_ERROR_ARGUMENT,
                    "the pitch is %zu, but it is in bytes, and a row of %d pixels has %" PRId64,
                    image->pitch, image->width, row);
    return farglass_show_array(stream, &array, &look);
}

static const char *describe_colours(const farglass_array *colour, struct wire_frame *frame)
{
    frame->flags |= WIRE_HAS_COLOURS;
    int64_t channels = colour->rank == 1 ? 1 : colour->rank == 2 ? colour->shape[1] : 0;
    if (channels < 1 || channels == 2 || channels > 4 ||
        colour->shape[0] != frame->samples.sizes[WIRE_W])
        return "for N points, accepted are N values, and N x 3 or N x 4 colours";
    return arrange(colour, colour->rank == 1 ? "W" : "WC", &frame->colours);
}

int farglass_points(farglass_stream *stream, const farglass_array *xyz,
                    const farglass_array *colour)
{
    if (!stream || !xyz)
        return refuse_null();
    struct planned_frame planned = {.frame.flags = WIRE_IS_POINTS};
    const char *problem = xyz->rank == 2 && xyz->shape[1] == 3 && xyz->shape[0] <= MOST_POINTS
                              ? arrange(xyz, "WC", &planned.frame.samples)
                              : "accepted are N x 3 positions, up to 268 million";
    if (problem)
        return refuse(xyz, problem);
    if (colour && (problem = describe_colours(colour, &planned.frame)))
        return refuse(colour, problem);
    if (!stream_is_live(stream))
        return FARGLASS_OK;
    int status = add_array(&planned, xyz, &planned.frame.samples);
    if (status == FARGLASS_OK && colour)
        status = add_array(&planned, colour, &planned.frame.colours);
    return status == FARGLASS_OK ? slots_show(stream, &planned) : status;
}
