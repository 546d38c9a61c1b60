/* The calls that show a frame. */
#include <inttypes.h>

#include "describe.h"
#include "driver.h"
#include "stream.h"

enum { MOST_POINTS = 1 << 28, ALIGNMENT = 16 };

static int refuse(const farglass_array *array, const char *problem)
{
    char shape[WIRE_AXES * sizeof "-9223372036854775808, "] = "";
    for (int i = 0, at = 0; i < array->rank && i < WIRE_AXES; i++)
        at += snprintf(shape + at, sizeof shape - at, "%s%" PRId64, i ? ", " : "", array->shape[i]);
    const char *type = type_name(array->type);
    return fail(FARGLASS_ERROR_ARGUMENT, "cannot show an array of shape (%s%s) and type %s: %s",
                shape, array->rank == 1 ? "," : "", type ? type : "unknown", problem);
}

static int refuse_null(void)
{
    return fail(FARGLASS_ERROR_ARGUMENT, "the stream or the data is NULL");
}

static int plan_copy(struct planned_frame *planned, const farglass_array *array,
                     struct wire_array *described)
{
    int device = array->memory == FARGLASS_MEMORY_HOST ? -1 : driver_find_device(array->data);
    if (array->memory == FARGLASS_MEMORY_DEVICE && device < 0)
        return refuse(array, "it claims to be on a GPU, but CUDA does not know its address");
    if (device >= 0 && array->is_swapped)
        return refuse(array, "device memory cannot be big-endian");
    if (planned->plan_count == 0) {
        planned->device = device;
        planned->cuda_stream = array->cuda_stream;
    } else if (device != planned->device) {
        return refuse(array, "colours must be on the same device as their points");
    }
    struct wire_frame *frame = &planned->frame;
    size_t offset = (frame->bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    enum copy_kind kind = frame->packing[0] ? COPY_WITHOUT_GAPS
                          : device >= 0     ? COPY_ON_GPU
                                            : COPY_ON_HOST;
    struct copy_plan *plan = &planned->plans[planned->plan_count++];
    *plan = copy_plan(array->data, described, type_bytes(array->type), offset, kind);
    frame->bytes = offset + plan->bytes;
    return FARGLASS_OK;
}

int farglass_show_array(farglass_stream *stream, const farglass_array *array,
                        const farglass_look *look)
{
    static const farglass_look defaults;
    if (!stream || !array)
        return refuse_null();
    struct planned_frame planned = {0};
    const char *problem = describe_array(array, &planned.frame.samples);
    if (problem || (problem = describe_look(look ? look : &defaults, &planned.frame)))
        return refuse(array, problem);
    if (!stream_is_live(stream))
        return FARGLASS_OK;
    int status = plan_copy(&planned, array, &planned.frame.samples);
    return status == FARGLASS_OK ? slots_show(stream, &planned) : status;
}

static void translate_format(farglass_format format, farglass_array *array, farglass_look *look)
{
    static const farglass_type plain_types[] = {FARGLASS_UINT8, FARGLASS_UINT16, FARGLASS_FLOAT16,
                                                FARGLASS_FLOAT32};
    static const char *const patterns[] = {"bayer_rggb", "bayer_bggr", "bayer_grbg", "bayer_gbrg"};
    if (format <= FARGLASS_RGBA32F) {
        array->type = plain_types[(format - FARGLASS_R8) / 4];
        array->shape[2] = (format - FARGLASS_R8) % 4 + 1;
        look->format = array->shape[2] == 4 ? "rgba" : array->shape[2] == 3 ? "rgb" : NULL;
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
    farglass_look look = {
        .layout = "HWC", .bits = image->bits, .range = {image->range[0], image->range[1]}};
    translate_format(image->format, &array, &look);
    array.strides[2] = type_bytes(array.type);
    array.strides[1] = array.strides[2] * array.shape[2];
    int64_t row = array.strides[1] * image->width;
    array.strides[0] = image->pitch ? (int64_t)image->pitch : row;
    if (array.strides[0] < row)
        return fail(FARGLASS_ERROR_ARGUMENT,
                    "the pitch is %zu, but it is in bytes, and a row of %d pixels has %" PRId64,
                    image->pitch, image->width, row);
    return farglass_show_array(stream, &array, &look);
}

static bool is_complex(const farglass_array *array)
{
    return array->type == FARGLASS_COMPLEX64 || array->type == FARGLASS_COMPLEX128;
}

static const char *describe_positions(const farglass_array *xyz, struct wire_frame *frame)
{
    frame->flags |= WIRE_IS_POINTS;
    if (xyz->rank != 2 || xyz->shape[1] != 3 || xyz->shape[0] > MOST_POINTS || is_complex(xyz))
        return "accepted are N x 3 real positions, up to 268 million";
    return describe_array(xyz, &frame->samples);
}

static const char *describe_colours(const farglass_array *colour, struct wire_frame *frame)
{
    frame->flags |= WIRE_HAS_COLOURS;
    int64_t channels = colour->rank == 1 ? 1 : colour->rank == 2 ? colour->shape[1] : 0;
    if (channels < 1 || channels == 2 || channels > 4 || is_complex(colour) ||
        colour->shape[0] != frame->samples.sizes[0])
        return "for N points, accepted are N real values, and N x 3 or N x 4 colours";
    return describe_array(colour, &frame->colours);
}

int farglass_points(farglass_stream *stream, const farglass_array *xyz,
                    const farglass_array *colour)
{
    if (!stream || !xyz)
        return refuse_null();
    struct planned_frame planned = {0};
    const char *problem = describe_positions(xyz, &planned.frame);
    if (problem)
        return refuse(xyz, problem);
    if (colour && (problem = describe_colours(colour, &planned.frame)))
        return refuse(colour, problem);
    if (!stream_is_live(stream))
        return FARGLASS_OK;
    int status = plan_copy(&planned, xyz, &planned.frame.samples);
    if (status == FARGLASS_OK && colour)
        status = plan_copy(&planned, colour, &planned.frame.colours);
    return status == FARGLASS_OK ? slots_show(stream, &planned) : status;
}
