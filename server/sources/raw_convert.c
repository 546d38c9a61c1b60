/* Turns raw frames into images. */
#include <string.h>

#include "base/memory.h"
#include "kernels/camera_unpack.h"
#include "kernels/camera_yuv.h"
#include "sources/raw_format.h"

enum { YUV_MATRIX, YUV_RANGE };
enum matrix { MATRIX_AUTO, MATRIX_BT601, MATRIX_BT709, MATRIX_BT2020 };
enum { HD_ROWS = 720 };

static const struct {
    const char *title;
    double red, blue; /* their shares of luma */
} matrices[] = {
    [MATRIX_BT601] = {"BT.601", 0.299, 0.114},
    [MATRIX_BT709] = {"BT.709", 0.2126, 0.0722},
    [MATRIX_BT2020] = {"BT.2020", 0.2627, 0.0593},
};

/* Planar frames come from video decoders, and HD video is BT.709. Packed ones come from USB
 * cameras, which use BT.601 at every size. */
static enum matrix guess_matrix(const struct raw_format *format)
{
    bool is_planar = format->pixels->order >= PIXELS_Y_UV;
    return is_planar && format->height >= HD_ROWS ? MATRIX_BT709 : MATRIX_BT601;
}

bool raw_format_add_params(const struct raw_format *format, struct param_list *list,
                           struct error *error)
{
    static const char *const matrix_names[] = {"auto", "bt601", "bt709", "bt2020", NULL};
    static const char *const range_names[] = {"limited", "full", NULL};
    struct param params[] = {
        [YUV_MATRIX] = {.name = "yuv.matrix", .type = PARAM_ENUM, .options = matrix_names},
        [YUV_RANGE] = {"yuv.range", "Range", PARAM_ENUM, .options = range_names},
    };
    text_print(params[YUV_MATRIX].label, PARAM_NAME_SIZE, "Matrix (auto is %s)",
               matrices[guess_matrix(format)].title);
    return !raw_format_is_yuv(format) || param_list_add(list, params, COUNT_OF(params), error);
}

static void set_matrix(struct camera_yuv_args *args, enum matrix matrix)
{
    double red = matrices[matrix].red, blue = matrices[matrix].blue, green = 1 - red - blue;
    args->red_v = (float)(2 * (1 - red));
    args->blue_u = (float)(2 * (1 - blue));
    args->green_u = (float)(-2 * (1 - blue) * blue / green);
    args->green_v = (float)(-2 * (1 - red) * red / green);
}

/* P010 has its ten bits at the top of each sample. */
static void set_levels(struct camera_yuv_args *args, enum sample_type type, bool is_full)
{
    float step = type == SAMPLE_U8 ? 1 : 256, most = type == SAMPLE_U8 ? 255 : 1023 << 6;
    args->luma_zero = is_full ? 0 : 16 * step;
    args->luma_scale = 1 / (is_full ? most : 219 * step);
    args->chroma_zero = 128 * step;
    args->chroma_scale = 1 / (is_full ? most : 224 * step);
}

static struct camera_yuv_args find_planes(const struct raw_format *format, const uint8_t *frame)
{
    const struct pixel_format *pixels = format->pixels;
    int size = (int)sample_bytes(pixels->type);
    struct camera_yuv_args args = {
        .y = frame,
        .luma_step = size,
        .chroma_step = size,
        .luma_pitch = (long long)format->pitch,
        .chroma_pitch = (long long)format->chroma_pitch,
        .chroma_shift_x = pixels->chroma_shift_x,
        .chroma_shift_y = pixels->chroma_shift_y,
    };
    size_t luma_bytes = format->pitch * format->height;
    if (pixels->order == PIXELS_Y_U_V) {
        args.u = frame + luma_bytes;
        args.v = args.u + (format->bytes - luma_bytes) / 2;
    } else if (pixels->order >= PIXELS_Y_UV) {
        args.u = frame + luma_bytes + (pixels->order == PIXELS_Y_VU ? size : 0);
        args.v = frame + luma_bytes + (pixels->order == PIXELS_Y_UV ? size : 0);
        args.chroma_step = 2 * size;
    } else {
        args.y = frame + (pixels->order == PIXELS_UYVY);
        args.u = frame + (pixels->order == PIXELS_YUYV);
        args.v = args.u + 2;
        args.luma_step = 2;
        args.chroma_step = 4;
        args.chroma_pitch = args.luma_pitch;
    }
    return args;
}

static bool convert_yuv(const struct raw_format *format, struct gpu *gpu, const uint8_t *frame,
                        const struct value *yuv, struct plane to, struct error *error)
{
    enum matrix matrix = yuv ? (enum matrix)yuv[YUV_MATRIX].number[0] : MATRIX_AUTO;
    struct camera_yuv_args args = find_planes(format, frame);
    args.to = to;
    set_matrix(&args, matrix == MATRIX_AUTO ? guess_matrix(format) : matrix);
    set_levels(&args, to.shape.type, yuv && yuv[YUV_RANGE].number[0] != 0);
    return gpu_launch(gpu, to.shape.type == SAMPLE_U8 ? &camera_yuv8_kernel : &camera_yuv16_kernel,
                      &args, format->width, format->height, error);
}

static struct shape image_shape(const struct raw_format *format)
{
    return (struct shape){format->width, format->height, format->pixels->channels,
                          format->pixels->type};
}

bool raw_format_convert(const struct raw_format *format, struct gpu *gpu, const uint8_t *frame,
                        const struct value *yuv, struct image **slot, struct error *error)
{
    struct plane to;
    if (!image_reserve(gpu, slot, image_shape(format), error) ||
        !image_plane(*slot, ACCESS_WRITE, &to, error))
        return false;
    (*slot)->meaning = format->meaning;
    if (raw_format_is_yuv(format))
        return convert_yuv(format, gpu, frame, yuv, to, error);
    const struct pixel_format *pixels = format->pixels;
    struct camera_unpack_args args = {frame, (long long)format->pitch, pixels->bits, to};
    return gpu_launch(gpu, pixels->order == PIXELS_BGR ? &camera_bgr_kernel : &camera_mipi_kernel,
                      &args, format->width, format->height, error);
}

bool raw_format_upload(const struct raw_format *format, struct gpu *gpu, struct blob *frame,
                       const struct value *yuv, struct gpu_buffer *scratch, struct image **slot,
                       struct error *error)
{
    if (format->pixels->order != PIXELS_PLAIN)
        return gpu_buffer_reserve(gpu, scratch, format->bytes, ON_DEVICE, error) &&
               gpu_buffer_write(gpu, scratch, frame->data, format->bytes, error) &&
               raw_format_convert(format, gpu, scratch->data, yuv, slot, error);
    struct bitmap bitmap = {image_shape(format), format->pitch, frame};
    if (!image_upload(gpu, slot, &bitmap, error))
        return false;
    (*slot)->meaning = format->meaning;
    return true;
}
