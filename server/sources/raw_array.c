/* Describes raw frames as arrays. YUV and MIPI's packed rows stay as they came, and the slicer
 * unpacks them. */
#include "sources/raw_format.h"

static void find_yuv_planes(const struct raw_format *format, struct packed_plane planes[3])
{
    enum pixel_order order = format->pixels->order;
    int64_t size = (int64_t)sample_bytes(format->pixels->type), pitch = (int64_t)format->pitch;
    if (order < PIXELS_Y_UV) {
        planes[0] = (struct packed_plane){order == PIXELS_UYVY, pitch, 2};
        planes[1] = (struct packed_plane){order == PIXELS_YUYV, pitch, 4};
        planes[2] = (struct packed_plane){planes[1].offset + 2, pitch, 4};
        return;
    }
    int64_t luma_bytes = pitch * format->height;
    bool has_pairs = order != PIXELS_Y_U_V;
    planes[0] = (struct packed_plane){0, pitch, size};
    planes[1] = planes[2] = (struct packed_plane){luma_bytes, (int64_t)format->chroma_pitch,
                                                  has_pairs ? 2 * size : size};
    planes[order == PIXELS_Y_VU ? 1 : 2].offset +=
        has_pairs ? size : ((int64_t)format->bytes - luma_bytes) / 2;
}

static void describe_pixels(const struct raw_format *format, struct array *array)
{
    const struct pixel_format *pixels = format->pixels;
    array->appearance.is_bgr = pixels->order == PIXELS_BGR;
    array->appearance.is_rgb = pixels->channels >= 3 && pixels->order != PIXELS_BGR;
    array->appearance.alpha = pixels->channels == 4 ? ALPHA_STRAIGHT : ALPHA_NONE;
    array->appearance.bayer = pixels->bayer;
    array->appearance.has_range = format->white > 0;
    array->appearance.range[1] = format->white;
    if (pixels->order == PIXELS_MIPI) {
        array->packing = (struct packing){PACKING_MIPI, format->width, format->height, pixels->bits,
                                          .planes[0].pitch = (int64_t)format->pitch};
    } else if (raw_format_is_yuv(format)) {
        array->packing = (struct packing){PACKING_YUV,
                                          format->width,
                                          format->height,
                                          pixels->type == SAMPLE_U8 ? 8 : 10,
                                          .chroma_shift_x = pixels->chroma_shift_x,
                                          .chroma_shift_y = pixels->chroma_shift_y};
        find_yuv_planes(format, array->packing.planes);
    }
}

bool raw_format_wrap(const struct raw_format *format, struct blob *frame, struct array *array,
                     struct error *error)
{
    const struct pixel_format *pixels = format->pixels;
    enum element element = pixels->type == SAMPLE_U8 || pixels->order == PIXELS_MIPI ? ELEMENT_U8
                           : pixels->type == SAMPLE_U16                              ? ELEMENT_U16
                                                                                     : ELEMENT_F32;
    int64_t sizes[] = {format->height, format->width, pixels->channels};
    size_t pitch = format->pitch;
    bool is_packed = pixels->order >= PIXELS_MIPI;
    if (is_packed) { /* rows of the first plane's length, or one row if those do not come out even
                      */
        pitch = format->bytes % pitch ? format->bytes : pitch;
        sizes[0] = (int64_t)(format->bytes / pitch);
        sizes[1] = (int64_t)pitch / element_bytes(element);
    }
    int rank = is_packed || pixels->channels == 1 ? 2 : 3;
    if (!array_describe(array, element, rank, sizes, error))
        return false;
    array->axes[0].stride = (int64_t)pitch;
    describe_pixels(format, array);
    return array_set_layout(array, rank == 2 ? "HW" : "HWC", LAYOUT_FROM_FILE, error) &&
           array_attach(array, frame, 0, ARRAY_ON_HOST, error);
}

static bool is_contiguous(const struct array *array)
{
    int64_t stride = element_bytes(array->element);
    for (int i = array->rank - 1; i >= 0; stride *= array->axes[i--].size)
        if (array->axes[i].size > 1 && array->axes[i].stride != stride)
            return false;
    return true;
}

bool raw_format_apply(struct array *array, const char *name, int bits, struct error *error)
{
    if (array->rank < 2 || array->rank > 3 || array->element > ELEMENT_U16 || array->is_swapped ||
        !is_contiguous(array))
        return FAIL(error, ERROR_BAD_REQUEST,
                    "%s needs a contiguous array of uint8 or uint16, with two or three axes", name);
    bool has_plane_axis = array->rank == 3 && array->axes[0].size == 3 && array->axes[2].size > 2;
    int64_t rows = array->axes[0].size * (has_plane_axis ? array->axes[1].size : 1);
    struct raw_format format;
    if (!raw_format_from_rows(&format, name, rows, (int64_t)array_bytes(array) / rows, bits, error))
        return false;
    const struct pixel_format *pixels = format.pixels;
    bool is_wide = raw_format_is_yuv(&format) && pixels->type == SAMPLE_U16;
    if (pixels->order < PIXELS_MIPI)
        return FAIL(error, ERROR_BAD_REQUEST, "%s is no packed format", name);
    if (is_wide ? (uintptr_t)array->data % 2 != 0 : array->element != ELEMENT_U8)
        return FAIL(error, ERROR_BAD_REQUEST, "%s needs %s", name,
                    is_wide ? "samples that are aligned" : "an array of uint8");
    describe_pixels(&format, array);
    return array_set_layout(array,
                            has_plane_axis     ? "CHW"
                            : array->rank == 3 ? "HWC"
                                               : "HW",
                            LAYOUT_FROM_PROGRAM, error);
}
