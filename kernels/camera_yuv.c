#include "kernels/camera_yuv.h"

INLINE void camera_yuv(const struct camera_yuv_args *args, int x, int y)
{
    long long chroma = (y >> args->chroma_shift) * args->chroma_pitch + x / 2 * args->chroma_step;
    float luma = (args->y[y * args->luma_pitch + x * args->luma_step] - 16) * (1.0f / 219);
    float u = (args->u[chroma] - 128) * (1.0f / 224), v = (args->v[chroma] - 128) * (1.0f / 224);
    float green = luma - 0.344136f * u - 0.714136f * v;
    plane_store(&args->to, x, y, vec4_of(luma + 1.402f * v, green, luma + 1.772f * u, 1));
}

PIXEL_KERNEL(camera_yuv, struct camera_yuv_args)
