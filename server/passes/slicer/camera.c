#include "passes/slicer/camera.h"

#include "kernels/camera_unpack.h"
#include "kernels/camera_yuv.h"

/* Planar frames come from video decoders, and HD video is BT.709. Interleaved ones come from USB
 * cameras, which use BT.601 at every size. */
enum yuv_matrix camera_matrix(const struct packing *packing, enum yuv_matrix chosen)
{
    bool is_planar = packing->planes[0].step == (packing->bits > 8 ? 2 : 1);
    return chosen != YUV_AUTO                        ? chosen
           : is_planar && packing->height >= HD_ROWS ? YUV_BT709
                                                     : YUV_BT601;
}

static void set_matrix(struct camera_yuv_args *args, enum yuv_matrix matrix)
{
    static const struct {
        double red, blue;
    } shares_of_luma[] = {
        [YUV_BT601] = {0.299, 0.114},
        [YUV_BT709] = {0.2126, 0.0722},
        [YUV_BT2020] = {0.2627, 0.0593},
    };
    double red = shares_of_luma[matrix].red, blue = shares_of_luma[matrix].blue;
    double green = 1 - red - blue;
    args->red_v = (float)(2 * (1 - red));
    args->blue_u = (float)(2 * (1 - blue));
    args->green_u = (float)(-2 * (1 - blue) * blue / green);
    args->green_v = (float)(-2 * (1 - red) * red / green);
}

static void set_levels(struct camera_yuv_args *args, int bits, bool is_full)
{
    float step = bits == 8 ? 1 : 256, most = bits == 8 ? 255 : 1023 << 6;
    args->luma_zero = is_full ? 0 : 16 * step;
    args->luma_scale = 1 / (is_full ? most : 219 * step);
    args->chroma_zero = 128 * step;
    args->chroma_scale = 1 / (is_full ? most : 224 * step);
}

static bool unpack_yuv(struct gpu *gpu, const struct packing *packing, const uint8_t *data,
                       const struct choices *choices, struct plane to, struct error *error)
{
    const struct packed_plane *luma = &packing->planes[0], *chroma = &packing->planes[1];
    struct camera_yuv_args args = {
        .y = data + luma->offset,
        .u = data + chroma->offset,
        .v = data + packing->planes[2].offset,
        .luma_step = (int)luma->step,
        .chroma_step = (int)chroma->step,
        .luma_pitch = luma->pitch,
        .chroma_pitch = chroma->pitch,
        .chroma_shift_x = packing->chroma_shift_x,
        .chroma_shift_y = packing->chroma_shift_y,
        .to = to,
    };
    set_matrix(&args, camera_matrix(packing, choices->yuv_matrix));
    set_levels(&args, packing->bits, choices->is_full_range);
    return gpu_launch(gpu, packing->bits == 8 ? &camera_yuv8_kernel : &camera_yuv16_kernel, &args,
                      packing->width, packing->height, error);
}

/* Gives the array's `data` as kernels can read it. */
static const uint8_t *reach(struct gpu *gpu, const struct array *array, struct gpu_buffer *staging,
                            struct error *error)
{
    if (array->residence == ARRAY_ON_DEVICE || gpu_info(gpu)->backend == BACKEND_CPU)
        return array->data;
    struct extent extent = array_extent(array);
    bool ok = gpu_buffer_reserve(gpu, staging, extent.size, ON_DEVICE, error) &&
              gpu_buffer_write(gpu, staging, extent.first, extent.size, error);
    return ok ? (const uint8_t *)staging->data + (array->data - extent.first) : NULL;
}

bool camera_unpack(struct gpu *gpu, const struct array *array, const struct choices *choices,
                   struct gpu_buffer *staging, struct image **slot, struct error *error)
{
    const struct packing *packing = &array->packing;
    bool is_yuv = packing->kind == PACKING_YUV;
    struct shape shape = {packing->width, packing->height, is_yuv ? 3 : 1,
                          packing->bits == 8 ? SAMPLE_U8 : SAMPLE_U16};
    const uint8_t *data = reach(gpu, array, staging, error);
    struct plane to;
    if (!data || !image_reserve(gpu, slot, shape, error) ||
        !image_plane(*slot, ACCESS_WRITE, &to, error))
        return false;
    if (is_yuv)
        return unpack_yuv(gpu, packing, data, choices, to, error);
    struct camera_unpack_args args = {data + packing->planes[0].offset, packing->planes[0].pitch,
                                      packing->bits, to};
    return gpu_launch(gpu, &camera_mipi_kernel, &args, shape.width, shape.height, error);
}
