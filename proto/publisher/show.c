/* The calls that show a picture. */
#include <inttypes.h>

#include "describe.h"
#include "stream.h"

enum { LEAST_POINTS = 64, MOST_POINTS = 1 << 28 };

/* The columns of an array that has a row of floats for each of many points, or else 0. */
static int64_t count_point_columns(const farglass_array *array, const farglass_look *look)
{
    const int64_t *sizes = array->shape + (array->rank == 3);
    bool is_table = array->rank == 2 || (array->rank == 3 && array->shape[0] == 1);
    bool is_float = array->type >= FARGLASS_FLOAT16 && array->type <= FARGLASS_FLOAT64;
    bool is_plain = !look->layout && !look->format;
    return is_table && is_float && is_plain && sizes[0] >= LEAST_POINTS ? sizes[1] : 0;
}

/* Whether the caller has said anything that only a picture has a use for. */
static bool speaks_of_picture(const farglass_look *look)
{
    const farglass_extras *extras = look->extras;
    return look->range[0] || look->range[1] || look->spacing[0] || look->origin || look->missing ||
           (extras && (extras->depth || extras->labels || extras->boxes || extras->marks));
}

/* As in a file, N x 3 floats are positions. They take the picture's place, and are no layer. */
static bool take_as_points(farglass_stream *stream, const farglass_array *array,
                           const farglass_look *look)
{
    int64_t columns = count_point_columns(array, look);
    if (columns == 3 && array->rank == 2 && array->shape[0] <= MOST_POINTS &&
        !speaks_of_picture(look)) {
        stream_advise(stream,
                      "an N x 3 array is shown as points. points(xyz, color) silences this; "
                      "for a picture, give layout=\"HW\"");
        return true;
    }
    if (columns == 3 || columns == 4 || columns == 6)
        stream_advise(stream, "this array is shown as a narrow picture. If its rows are positions, "
                              "use points(xyz, color); if not, layout=\"HW\" silences this");
    return false;
}

int farglass_show_array(farglass_stream *stream, const farglass_array *array,
                        const farglass_look *look)
{
    static const farglass_look defaults;
    if (!stream || !array)
        return refuse_null();
    look = look ? look : &defaults;
    struct planned_frame planned = {0};
    int status = plan_part(&planned, WIRE_VALUES, array);
    if (status != FARGLASS_OK)
        return status;
    const char *problem = NULL;
    if (take_as_points(stream, array, look))
        planned.wire.kind = WIRE_POINTS;
    else if ((problem = describe_look(look, &planned.wire)))
        return refuse_array("an array", array, "%s", problem);
    return plan_show_with_extras(stream, &planned, look->extras);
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
    farglass_look look = {.layout = "HWC",
                          .bits = image->bits,
                          .range = {image->range[0], image->range[1]},
                          .extras = image->extras};
    translate_format(image->format, &array, &look);
    array.strides[2] = type_bytes(array.type);
    array.strides[1] = array.strides[2] * array.shape[2];
    int64_t row = array.strides[1] * image->width;
    array.strides[0] = image->pitch ? (int64_t)image->pitch : row;
    if (array.strides[0] < row)
        return fail(FARGLASS_ERROR_ARGUMENT,
                    "the pitch is %zu, but it is in bytes, and a row of %d pixels has %" PRId64,
                    image->pitch, image->width, row);
    if (image->opaque && array.shape[2] == 4) {
        array.shape[2] = 3;
        look.format = image->format == FARGLASS_BGRA8 ? "bgr" : "rgb";
    }
    if ((unsigned)image->origin > FARGLASS_ORIGIN_LOWER)
        return fail(FARGLASS_ERROR_ARGUMENT, "there is no such origin");
    look.origin = image->origin;
    return farglass_show_array(stream, &array, &look);
}
