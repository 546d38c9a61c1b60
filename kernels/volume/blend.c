#include "kernels/volume/blend.h"

#include "kernels/kernel.h"

/* Most of a picture is usually empty, and the CPU skips that a span of pixels at a time. */
#ifdef __CUDACC__
enum { BLEND_SPAN = 1 };
#else
enum { BLEND_SPAN = 64 };
#endif

INLINE unsigned colour_at(const struct ray_grid *grid, int x, int y)
{
    x = clamp_int(x, 0, grid->width - 1), y = clamp_int(y, 0, grid->height - 1);
    return grid->results[y * grid->width + x].colour;
}

INLINE vec4 light_at(const struct ray_grid *grid, int x, int y)
{
    unsigned packed = colour_at(grid, x, y);
    return vec4_of(packed & 255, packed >> 8 & 255, packed >> 16 & 255, packed >> 24) *
           (1.0f / 255);
}

INLINE vec4 light_between(const struct ray_grid *grid, int x, int y)
{
    /* One is added so that truncating rounds down. */
    float across = ((float)x + 0.5f) / (float)grid->coarseness + 0.5f;
    float down = ((float)y + 0.5f) / (float)grid->coarseness + 0.5f;
    int right = (int)across, lower = (int)down;
    across -= (float)right, down -= (float)lower;
    vec4 above = light_at(grid, right - 1, lower - 1) * (1 - across) +
                 light_at(grid, right, lower - 1) * across;
    vec4 below =
        light_at(grid, right - 1, lower) * (1 - across) + light_at(grid, right, lower) * across;
    return above * (1 - down) + below * down;
}

INLINE void blend_pixel(const struct volume_blend_args *args, int x, int y)
{
    const struct ray_grid *grid = &args->grid;
    vec4 light = grid->coarseness == 1 ? light_at(grid, x, y) : light_between(grid, x, y);
    if (light[3] == 0)
        return;
    plane_store(&args->colour, x, y, light + plane_load(&args->colour, x, y) * (1 - light[3]));
    float surface = grid->results[y / grid->coarseness * grid->width + x / grid->coarseness].depth;
    float *depth = &args->depths[y * args->colour.shape.width + x];
    *depth = lesser(surface * args->depth_unit, *depth);
}

/* Whether any ray that the pixels from `x` up to `end` take their light from has some. */
INLINE bool has_light(const struct ray_grid *grid, int x, int end, int y)
{
    int size = grid->coarseness, margin = size > 1;
    unsigned any = 0;
    for (int row = y / size - margin; row <= y / size + margin; row++)
        for (int column = x / size - margin; column <= (end - 1) / size + margin; column++)
            any |= colour_at(grid, column, row);
    return any;
}

INLINE void volume_blend(const struct volume_blend_args *args, int x, int row)
{
    int y = args->first_row + row, end = clamp_int(x + BLEND_SPAN, 0, args->colour.shape.width);
    if (BLEND_SPAN == 1 || has_light(&args->grid, x, end, y))
        for (; x < end; x++)
            blend_pixel(args, x, y);
}

STEP_KERNEL(volume_blend, struct volume_blend_args, BLEND_SPAN, 1)
