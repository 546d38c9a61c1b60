#include "kernels/world/point_splat.h"

#include "kernels/extreme.h"

INLINE void point_splat(const struct point_args *args, int column, int row)
{
    int index = row * VERTEX_ROW + column;
    if (index >= args->mesh.count)
        return;
    const struct projection *projection = &args->projection;
    vec4 point =
        projection_apply(projection, projection_see(projection, &args->mesh.positions, index));
    float inverse = 1 / point[2], depth = point[3];
    float x = point[0] * inverse + projection->centre[0];
    float y = point[1] * inverse + projection->centre[1];
    /* A point that is not finite fails this too. */
    if (depth >= projection->near && depth <= FLOAT_LARGEST && x >= 0 && x < projection->width &&
        y >= 0 && y < projection->height)
        lower_to(&args->centres[(int)y * projection->width + (int)x],
                 key_of(depth, args->first_number + index));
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
                lower_to(&args->discs[to_y * width + to_x], key);
        }
}

PIXEL_KERNEL(point_splat, struct point_args)
PIXEL_KERNEL(point_widen, struct point_args)
