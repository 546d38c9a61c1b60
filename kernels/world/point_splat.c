#include "kernels/world/point_splat.h"

#include "kernels/atomic.h"

/* A CPU takes a run of points, and fetches all their keys before it waits for any. */
#ifdef __CUDACC__
enum { RUN = 1 };
#else
enum { RUN = 64 };
#endif

/* Returns the pixel that a point falls on, or -1. */
INLINE int place_point(const struct point_args *args, int index, unsigned long long *key)
{
    const struct projection *projection = &args->projection;
    vec4 point =
        projection_apply(projection, projection_see(projection, &args->mesh.positions, index));
    float inverse = 1 / point[2], depth = point[3];
    float x = point[0] * inverse + projection->centre[0];
    float y = point[1] * inverse + projection->centre[1];
    *key = key_of(depth, args->first_number + index);
    /* A point that is not finite fails this too. */
    bool is_seen = depth >= projection->near && depth <= FLOAT_LARGEST && x >= 0 &&
                   x < projection->width && y >= 0 && y < projection->height;
    return is_seen ? (int)y * projection->width + (int)x : -1;
}

INLINE void point_splat(const struct point_args *args, int column, int row)
{
    int first = row * VERTEX_ROW + column, count = clamp_int(args->mesh.count - first, 0, RUN);
    int pixels[RUN];
    unsigned long long keys[RUN];
    for (int i = 0; i < RUN && i < count; i++) {
        pixels[i] = place_point(args, first + i, &keys[i]);
#ifndef __CUDACC__
        __builtin_prefetch(&args->centres[pixels[i] < 0 ? 0 : pixels[i]]);
#endif
    }
    for (int i = 0; i < RUN && i < count; i++)
        if (pixels[i] >= 0)
            atomic_min(&args->centres[pixels[i]], keys[i]);
}

INLINE void point_widen(const struct point_args *args, int x, int y)
{
    int size = args->size, width = args->projection.width, height = args->projection.height;
    unsigned long long key = args->centres[y * width + x];
    for (int row = 0; key != NO_KEY && row < size; row++)
        for (int column = 0; column < size; column++) {
            int across = 2 * column + 1 - size, down = 2 * row + 1 - size; /* in half pixels */
            int to_x = x + column - size / 2, to_y = y + row - size / 2;
            if (across * across + down * down <= size * size && to_x >= 0 && to_x < width &&
                to_y >= 0 && to_y < height)
                atomic_min(&args->discs[to_y * width + to_x], key);
        }
}

STEP_KERNEL(point_splat, struct point_args, RUN, 1)
PIXEL_KERNEL(point_widen, struct point_args)
