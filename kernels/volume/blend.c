#include "kernels/volume/blend.h"

#include "kernels/kernel.h"

INLINE vec4 light_at(const struct volume_blend_args *args, int x, int y)
{
    x = clamp_int(x, 0, args->width - 1), y = clamp_int(y, 0, args->height - 1);
    unsigned packed = args->results[y * args->width + x].colour;
    return vec4_of(packed & 255, packed >> 8 & 255, packed >> 16 & 255, packed >> 24) *
           (1.0f / 255);
}

INLINE vec4 light_between(const struct volume_blend_args *args, int x, int y)
{
    /* One is added so that truncating rounds down. */
    float across = ((float)x + 0.5f) / (float)args->coarseness + 0.5f;
    float down = ((float)y + 0.5f) / (float)args->coarseness + 0.5f;
    int right = (int)across, lower = (int)down;
    across -= (float)right, down -= (float)lower;
    vec4 above = light_at(args, right - 1, lower - 1) * (1 - across) +
                 light_at(args, right, lower - 1) * across;
    vec4 below =
        light_at(args, right - 1, lower) * (1 - across) + light_at(args, right, lower) * across;
    return above * (1 - down) + below * down;
}

INLINE void volume_blend(const struct volume_blend_args *args, int x, int y)
{
    vec4 light = args->coarseness == 1 ? light_at(args, x, y) : light_between(args, x, y);
    if (light[3] == 0)
        return;
    plane_store(&args->colour, x, y, light + plane_load(&args->colour, x, y) * (1 - light[3]));
    float surface = args->results[y / args->coarseness * args->width + x / args->coarseness].depth;
    float *depth = &args->depths[y * args->colour.shape.width + x];
    *depth = lesser(surface * args->depth_unit, *depth);
}

PIXEL_KERNEL(volume_blend, struct volume_blend_args)
