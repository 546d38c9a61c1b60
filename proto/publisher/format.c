/* The pixel formats that a frame may name. They are those of --raw. */
#include <string.h>
#include <strings.h>

#include "describe.h"
#include "report.h"

/* Each element is a sample. The array has a type of its own, so any depth may follow the name. */
static const struct plain_format {
    const char *name;
    int channels;
    uint32_t flags, bayer;
} plain_formats[] = {
    {"gray", 1, 0, 0},
    {"rgb", 3, WIRE_IS_RGB, 0},
    {"rgba", 4, WIRE_IS_RGB | WIRE_HAS_ALPHA, 0},
    {"bgr", 3, WIRE_IS_BGR, 0},
    {"bgra", 4, WIRE_IS_BGR | WIRE_HAS_ALPHA, 0},
    {"bayer_rggb", 1, 0, 1},
    {"bayer_bggr", 1, 0, 2},
    {"bayer_grbg", 1, 0, 3},
    {"bayer_gbrg", 1, 0, 4},
};

static const struct depth {
    const char *name;
    double white; /* if fewer bits are in use than the type has */
} depths[] = {{"", 0},     {"8", 0},  {"10le", 1023}, {"12le", 4095}, {"16", 0},
              {"16le", 0}, {"24", 0}, {"48le", 0},    {"64le", 0},    {"f32le", 0}};

#define PLANAR_420 "that format is H * 3 / 2 rows of W samples, with H and W even"
#define PACKED_422 "that format is H x W x 2 bytes, with W even"
#define MIPI_10 "that format is H rows of W * 5 / 4 bytes"
#define MIPI_12 "that format is H rows of W * 3 / 2 bytes"

/* The server unpacks these. */
static const struct packed_format {
    const char *name;
    int rows, row_bytes; /* a frame has multiples of both */
    const char *shape;
} packed_formats[] = {
    {"nv12", 3, 2, PLANAR_420},
    {"nv21", 3, 2, PLANAR_420},
    {"yuv420p", 3, 2, PLANAR_420},
    {"p010le", 3, 4, PLANAR_420},
    {"yuv422p", 2, 2, "that format is H * 2 rows of W bytes, with W even"},
    {"yuv444p", 3, 1, "that format is H * 3 rows of W bytes, or 3 x H x W"},
    {"yuyv422", 1, 4, PACKED_422},
    {"uyvy422", 1, 4, PACKED_422},
    {"bayer_rggb10p", 1, 5, MIPI_10},
    {"bayer_bggr10p", 1, 5, MIPI_10},
    {"bayer_grbg10p", 1, 5, MIPI_10},
    {"bayer_gbrg10p", 1, 5, MIPI_10},
    {"bayer_rggb12p", 1, 3, MIPI_12},
    {"bayer_bggr12p", 1, 3, MIPI_12},
    {"bayer_grbg12p", 1, 3, MIPI_12},
    {"bayer_gbrg12p", 1, 3, MIPI_12},
};

static const char *choose_layout(const struct wire_array *samples, int channels)
{
    bool is_interleaved = samples->sizes[samples->rank - 1] == channels;
    if (samples->rank == 3)
        return is_interleaved ? "HWC" : samples->sizes[0] == channels ? "CHW" : "NHW";
    if (samples->rank == 4)
        return is_interleaved ? "NHWC" : "NCHW";
    return samples->rank == 2 ? "HW" : "";
}

static const char *describe_plain(const struct plain_format *format, const struct depth *depth,
                                  struct wire_frame *frame)
{
    if (!frame->layout[0])
        strcpy(frame->layout, choose_layout(&frame->parts[WIRE_VALUES], format->channels));
    if (!frame->layout[0])
        return "with a format, more than four axes need a layout";
    const char *channel = strchr(frame->layout, 'C');
    if (format->channels !=
        (channel ? frame->parts[WIRE_VALUES].sizes[channel - frame->layout] : 1))
        return "the format has another number of channels";
    frame->flags |= format->flags;
    frame->bayer = format->bayer;
    frame->range[1] = depth->white;
    return NULL;
}

/* Whether each axis steps over all that the later ones hold, with gaps or without. */
static bool is_in_c_order(const struct wire_array *samples)
{
    int64_t span = type_bytes(samples->type);
    for (int i = (int)samples->rank - 1; i >= 0; i--) {
        if (samples->sizes[i] > 1 && samples->strides[i] < span)
            return false;
        span += (samples->sizes[i] - 1) * samples->strides[i];
    }
    return true;
}

static const char *describe_packed(const struct packed_format *format, struct wire_frame *frame)
{
    const struct wire_array *samples = &frame->parts[WIRE_VALUES];
    bool is_wide = strcmp(format->name, "p010le") == 0 && samples->type == FARGLASS_UINT16;
    if (samples->type != FARGLASS_UINT8 && !(is_wide && !samples->is_swapped))
        return "a YUV or MIPI frame is uint8, or for p010le uint16";
    if (frame->layout[0] || frame->flags & WIRE_IS_BOTTOM_UP)
        return "a YUV or MIPI frame takes no layout, and its origin is at the top";
    int64_t rows = samples->sizes[0], row_bytes = samples->sizes[1] * (is_wide ? 2 : 1);
    if (samples->rank == 3 && rows == 3 && strcmp(format->name, "yuv444p") == 0)
        row_bytes = samples->sizes[2];
    else if (samples->rank == 3 && samples->sizes[2] <= (format->rows == 1 ? 2 : 1))
        row_bytes *= samples->sizes[2];
    else if (samples->rank != 2)
        return format->shape;
    if (rows % format->rows != 0 || row_bytes % format->row_bytes != 0)
        return format->shape;
    strcpy(frame->packing, format->name);
    return is_in_c_order(samples) ? NULL : "a YUV or MIPI frame cannot be flipped or transposed";
}

const char *describe_format(const char *name, struct wire_frame *frame)
{
    for (int i = 0; i < COUNT_OF(plain_formats); i++) {
        size_t length = strlen(plain_formats[i].name);
        if (strncasecmp(name, plain_formats[i].name, length) != 0)
            continue;
        for (int j = 0; j < COUNT_OF(depths); j++)
            if (strcasecmp(name + length, depths[j].name) == 0)
                return describe_plain(&plain_formats[i], &depths[j], frame);
    }
    for (int i = 0; i < COUNT_OF(packed_formats); i++)
        if (strcasecmp(name, packed_formats[i].name) == 0)
            return describe_packed(&packed_formats[i], frame);
    return "formats are gray, gray{10,12,16}le, rgb24, rgba, bgr24, bgra, "
           "bayer_{rggb,bggr,grbg,gbrg}{8,16le,10p,12p}, nv12, nv21, p010le, yuv{420,422,444}p, "
           "yuyv422 and uyvy422";
}
