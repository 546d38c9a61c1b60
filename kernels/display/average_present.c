#include "kernels/display/resample.h"

/* A running mean keeps a constant exact, and small detail on a large offset. */
INLINE void average_present(const struct resample_args *args, int x, int y)
{
    const struct plane *from = &args->from.plane, *to = &args->to;
    struct footprint across = footprint_of(args->x, x, from->shape.width);
    struct footprint down = footprint_of(args->y, y, from->shape.height);
    float mean = 0, total = 0;
    for (int row = down.begin >> WEIGHT_BITS; row * WEIGHT_UNIT < down.end; row++)
        for (int column = across.begin >> WEIGHT_BITS; column * WEIGHT_UNIT < across.end;
             column++) {
            float sample = ((const float *)(from->data + row * from->pitch))[column];
            float weight = overlap(down, row) * overlap(across, column);
            if (is_missing(sample))
                continue;
            total += weight;
            mean += (sample - mean) * (weight / total);
        }
    unsigned *means = (unsigned *)(to->data + (args->y.first + y) * to->pitch);
    means[args->x.first + x] = total > 0 ? float_bits(mean) : MISSING_BITS;
}

PIXEL_KERNEL(average_present, struct resample_args)
