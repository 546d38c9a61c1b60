#include "kernels/camera_yuv.h"

INLINE float load_sample(const unsigned char *at, bool is_wide)
{
    return is_wide ? *(const unsigned short *)at : *at;
}

INLINE void convert_pixel(const struct camera_yuv_args *args, int x, int y, bool is_wide)
{
    long long luma_at = y * args->luma_pitch + x * args->luma_step;
    long long chroma_at = (y >> args->chroma_shift_y) * args->chroma_pitch +
                          (x >> args->chroma_shift_x) * args->chroma_step;
    float luma = (load_sample(args->y + luma_at, is_wide) - args->luma_zero) * args->luma_scale;
    float u = (load_sample(args->u + chroma_at, is_wide) - args->chroma_zero) * args->chroma_scale;
    float v = (load_sample(args->v + chroma_at, is_wide) - args->chroma_zero) * args->chroma_scale;
    float green = luma + args->green_u * u + args->green_v * v;
    plane_store(&args->to, x, y,
                vec4_of(luma + args->red_v * v, green, luma + args->blue_u * u, 1));
}

INLINE void camera_yuv8(const struct camera_yuv_args *args, int x, int y)
{
    convert_pixel(args, x, y, false);
}

INLINE void camera_yuv16(const struct camera_yuv_args *args, int x, int y)
{
    convert_pixel(args, x, y, true);
}

PIXEL_KERNEL(camera_yuv8, struct camera_yuv_args)
PIXEL_KERNEL(camera_yuv16, struct camera_yuv_args)
