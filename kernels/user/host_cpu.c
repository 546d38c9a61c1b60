#include "kernels/user/host.h"

INLINE void host(const struct host_args *args, int x, int y)
{
    struct span span;
    args->compute(&span, x, y, args->to.shape.width - 1);
    span_store(&span, &args->to, x, y);
}

SPAN_KERNEL(host, struct host_args)
