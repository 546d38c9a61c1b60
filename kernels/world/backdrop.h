/* What lies behind the layers: one colour, or a program's own picture with its depth. */
#pragma once

#include "kernels/plane.h"
#include "kernels/world/projection.h"

struct backdrop {
    float colour[3];
    struct plane picture; /* with no channels for none. It is stretched over the world's picture */
    float gain, offset;   /* that take its samples to 0..1 */
    struct vertex_array depths; /* rows by columns, at the picture's size; or no data */
};

INLINE int backdrop_place(int at, int size, int own_size)
{
    return (int)((2ll * at + 1) * own_size / (2ll * size));
}

/* In the data's units. Renderers mark a pixel with nothing in it by 0, NaN or infinity. */
INLINE double backdrop_depth(const struct backdrop *backdrop, const struct projection *projection,
                             int x, int y)
{
    struct shape shape = backdrop->picture.shape;
    double depth = backdrop->depths.data
                       ? vertex_array_at(&backdrop->depths,
                                         backdrop_place(y, projection->height, shape.height),
                                         backdrop_place(x, projection->width, shape.width))
                       : 0;
    return depth > 0 ? depth : (double)FLOAT_INFINITY;
}

INLINE vec4 backdrop_colour(const struct backdrop *backdrop, const struct projection *projection,
                            int x, int y)
{
    struct shape shape = backdrop->picture.shape;
    if (!shape.channels)
        return vec4_of(backdrop->colour[0], backdrop->colour[1], backdrop->colour[2], 1);
    vec4 colour = plane_load(&backdrop->picture, backdrop_place(x, projection->width, shape.width),
                             backdrop_place(y, projection->height, shape.height));
    UNROLLED
    for (int c = 0; c < 3; c++)
        colour[c] = clamp_float(colour[c] * backdrop->gain + backdrop->offset, 0, 1);
    return colour;
}
