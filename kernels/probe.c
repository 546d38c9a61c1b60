#include "kernels/probe.h"

INLINE void probe(const struct probe_args *args, int x, int y)
{
    vec4 pixel = plane_load(&args->data, args->x + x, args->y + y);
    for (int channel = 0; channel < 4; channel++)
        args->samples[channel] = pixel[channel];
}

PIXEL_KERNEL(probe, struct probe_args)
