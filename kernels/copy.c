#include "kernels/copy.h"

INLINE void copy(const struct copy_args *args, int x, int y)
{
    plane_store(&args->to, x, y, plane_load(&args->from, x, y));
}

PIXEL_KERNEL(copy, struct copy_args)
