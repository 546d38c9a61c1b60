#include "kernels/vertex_pack.h"

INLINE unsigned pack_colour(const struct vertex_array *colours, int index)
{
    float white = colours->element == ELEMENT_U16   ? 65535.0f
                  : colours->element <= ELEMENT_I64 ? 255.0f
                                                    : 1.0f;
    unsigned bits = 0xff000000;
    for (int c = 0; c < 3; c++)
        bits |= sample_quantize((float)vertex_array_at(colours, index, c) / white, 255) << 8 * c;
    return bits;
}

INLINE void vertex_pack(const struct vertex_pack_args *args, int column, int row)
{
    int index = row * VERTEX_ROW + column;
    if (index >= args->to.count)
        return;
    unsigned words[4];
    for (int axis = 0; axis < 3; axis++)
        words[axis] = float_bits(
            (float)(vertex_array_at(&args->positions, index, axis) - args->origin[axis]));
    words[3] = args->colours.data  ? pack_colour(&args->colours, index)
               : args->values.data ? float_bits((float)vertex_array_at(&args->values, index, 0))
                                   : 0;
#ifdef __CUDACC__
    ((uint4 *)args->to.data)[index] = make_uint4(words[0], words[1], words[2], words[3]);
#else
    memcpy(args->to.data + index * sizeof words, words, sizeof words);
#endif
}

INLINE void bounds_rebase(const struct bounds_rebase_args *args, int x, int y)
{
    (void)x, (void)y;
    struct bounds *bounds = args->bounds;
    double origin[3] = {args->origin[0], args->origin[1], args->origin[2]};
    if (args->positions.data)
        vertex_array_origin(&args->positions, args->count, origin);
    for (int axis = 0; axis < 3; axis++) {
        double shift = bounds->origin[axis] - origin[axis];
        bounds->low[axis] = (float)(bounds->low[axis] + shift);
        bounds->high[axis] = (float)(bounds->high[axis] + shift);
        bounds->origin[axis] = origin[axis];
    }
}

PIXEL_KERNEL(vertex_pack, struct vertex_pack_args)
PIXEL_KERNEL(bounds_rebase, struct bounds_rebase_args)
