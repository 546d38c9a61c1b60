#include "kernels/vertex_pack.h"

INLINE void vertex_pack(const struct vertex_pack_args *args, int column, int row)
{
    int index = row * VERTEX_ROW + column;
    if (index >= args->to.count)
        return;
    unsigned words[4];
    for (int axis = 0; axis < 3; axis++)
        words[axis] = float_bits(
            (float)(vertex_array_at(&args->positions, index, axis) - args->origin[axis]));
    words[3] = vertex_paint_at(&args->paint, index);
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
