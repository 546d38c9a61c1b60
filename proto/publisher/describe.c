#include "describe.h"

#include <math.h>
#include <string.h>

#include "report.h"

enum { MOST_SIDE = 65535, MOST_PIXELS = 1 << 30, MOST_COLOURS = 4 };

#define MOST_SPAN 0x1p47 /* all the addresses that there are */

static const struct {
    const char *name;
    int bytes;
} types[] = {
    [FARGLASS_UINT8] = {"uint8", 1},
    [FARGLASS_UINT16] = {"uint16", 2},
    [FARGLASS_UINT32] = {"uint32", 4},
    [FARGLASS_UINT64] = {"uint64", 8},
    [FARGLASS_INT8] = {"int8", 1},
    [FARGLASS_INT16] = {"int16", 2},
    [FARGLASS_INT32] = {"int32", 4},
    [FARGLASS_INT64] = {"int64", 8},
    [FARGLASS_FLOAT16] = {"float16", 2},
    [FARGLASS_BFLOAT16] = {"bfloat16", 2},
    [FARGLASS_FLOAT32] = {"float32", 4},
    [FARGLASS_FLOAT64] = {"float64", 8},
    [FARGLASS_BOOL] = {"bool", 1},
    [FARGLASS_COMPLEX64] = {"complex64", 8},
    [FARGLASS_COMPLEX128] = {"complex128", 16},
    [FARGLASS_FLOAT8_E4M3FN] = {"float8_e4m3fn", 1},
    [FARGLASS_FLOAT8_E5M2] = {"float8_e5m2", 1},
    [FARGLASS_FLOAT8_E4M3FNUZ] = {"float8_e4m3fnuz", 1},
    [FARGLASS_FLOAT8_E5M2FNUZ] = {"float8_e5m2fnuz", 1},
    [FARGLASS_FLOAT8_E8M0FNU] = {"float8_e8m0fnu", 1},
};

const char *type_name(farglass_type type)
{
    return (unsigned)type < COUNT_OF(types) ? types[type].name : NULL;
}

int type_bytes(farglass_type type)
{
    return (unsigned)type < COUNT_OF(types) ? types[type].bytes : 0;
}

const char *describe_array(const farglass_array *array, struct wire_array *described)
{
    double packed = type_bytes(array->type);
    if (!packed)
        return "there is no such type";
    if (array->rank < 0 || array->rank > WIRE_AXES)
        return "an array has at most 8 axes";
    *described = (struct wire_array){array->type, array->is_swapped, .rank = array->rank};
    for (int i = array->rank - 1; i >= 0; i--) {
        int64_t size = array->shape[i];
        if (size < 1)
            return "it is empty";
        double stride = size == 1 ? 0 : array->has_strides ? (double)array->strides[i] : packed;
        packed *= (double)size;
        if (size > INT32_MAX || packed > MOST_SPAN || fabs(stride) * (double)size > MOST_SPAN)
            return "it is too large, or its strides are";
        described->sizes[i] = size;
        described->strides[i] = (int64_t)stride;
    }
    return array->data ? NULL : "its data is NULL";
}

static const char *describe_layout(const char *layout, struct wire_frame *frame)
{
    if (strlen(layout) != frame->parts[WIRE_VALUES].rank)
        return "the layout needs one letter for each axis";
    for (int i = 0; layout[i]; i++) {
        int letter = layout[i] & ~('a' ^ 'A');
        letter = letter == 'D' ? 'Z' : letter;
        if (letter < 'A' || letter > 'Z' || strchr(frame->layout, letter))
            return "the layout needs a different letter for each axis";
        frame->layout[i] = (char)letter;
    }
    bool is_picture = strchr(frame->layout, 'H') && strchr(frame->layout, 'W');
    return is_picture ? NULL
                      : "the layout needs an H and a W; C is for channels, N for a batch, Z for "
                        "depth and T for time";
}

/* Three spacings say that there is a depth, which the server would not guess. */
static const char *choose_volume_layout(const struct wire_array *samples)
{
    if (samples->rank == 4)
        return samples->sizes[3] <= MOST_COLOURS ? "ZHWC" : "CZHW";
    return samples->rank == 3 ? "ZHW" : samples->rank == 5 ? "NCZHW" : "";
}

static const char *describe_spacing(const double spacing[3], struct wire_frame *frame)
{
    int count = spacing[2] ? 3 : spacing[1] ? 2 : spacing[0] != 0;
    for (int i = 0; i < count; i++)
        if (!(spacing[i] > 0 && isfinite(spacing[i])))
            return "spacing must be finite and above zero";
    if (count == 3 && !frame->layout[0])
        strcpy(frame->layout, choose_volume_layout(&frame->parts[WIRE_VALUES]));
    if (count == 3 && !strchr(frame->layout, 'Z'))
        return "three spacings need a layout with a Z, such as \"ZHW\"";

    static const char letters[] = "ZHW";
    const char *order = count > 1 && frame->layout[0] ? frame->layout : letters; /* as guessed */
    for (int next = 0; *order; order++) {
        const char *letter = strchr(letters, *order);
        if (letter && (count != 2 || *letter != 'Z'))
            frame->spacing[letter - letters] = spacing[count > 1 ? next++ : 0];
    }
    return NULL;
}

const char *describe_range(const farglass_look *look, struct wire_frame *frame)
{
    const double *range = look->range;
    farglass_type type = frame->parts[WIRE_VALUES].type;
    if (look->bits < 0 || look->bits > (type <= FARGLASS_INT64 ? 8 * type_bytes(type) : 0))
        return "bits is for integers, and at most their width";
    if (look->bits)
        frame->range[1] = (double)(UINT64_MAX >> (64 - look->bits));
    if (range[0] == 0 && range[1] == 0)
        return NULL;
    memcpy(frame->range, range, sizeof frame->range);
    bool is_valid = isfinite(range[0]) && isfinite(range[1]) && range[0] != range[1];
    return is_valid ? NULL : "range must be two different finite numbers";
}

/* Where the layout is left to the server's guess, so is this. */
static const char *check_size(const struct wire_frame *frame)
{
    const char *layout =
        frame->layout[0] || frame->parts[WIRE_VALUES].rank != 2 ? frame->layout : "HW";
    if (!layout[0] || frame->packing[0])
        return NULL;
    int64_t height = frame->parts[WIRE_VALUES].sizes[strchr(layout, 'H') - layout];
    int64_t width = frame->parts[WIRE_VALUES].sizes[strchr(layout, 'W') - layout];
    if (width > MOST_SIDE || height > MOST_SIDE || width * height > MOST_PIXELS)
        return "a picture has at most 65535 pixels a side and 2^30 in all (show N x 3 positions "
               "with points())";
    return NULL;
}

static bool copy_text(char *to, size_t size, const char *text)
{
    return !text || memccpy(to, text, '\0', size);
}

const char *describe_look(const farglass_look *look, struct wire_frame *frame)
{
    uint32_t rank = frame->parts[WIRE_VALUES].rank;
    if (rank == 0)
        return "a picture has 2 to 8 axes, such as HW, HWC, CHW or NCHW, and a curve has 1; give a "
               "single number to plot()";
    if (rank == 1 && (look->layout || look->format))
        return "an array of one axis is shown as a curve, which takes no layout or format";
    if (!copy_text(frame->unit, sizeof frame->unit, look->unit))
        return "a unit has at most 15 bytes";
    if (!copy_text(frame->missing, sizeof frame->missing, look->missing))
        return "the missing value is a number of at most 31 characters";
    if ((unsigned)look->origin > FARGLASS_ORIGIN_LOWER)
        return "there is no such origin";
    frame->flags |= look->origin == FARGLASS_ORIGIN_LOWER ? WIRE_IS_BOTTOM_UP : 0;
    const char *problem = look->layout ? describe_layout(look->layout, frame) : NULL;
    if (!problem)
        problem = describe_spacing(look->spacing, frame);
    if (!problem && look->format)
        problem = describe_format(look->format, frame);
    if (!problem)
        problem = describe_range(look, frame);
    return problem ? problem : check_size(frame);
}
