#include "kernels/gather.h"

/* As floats, a survey's coordinates would snap to a grid, so doubles are moved towards the origin.
 * Whole steps leave ordinary data where it is. */
INLINE double origin_along(const struct array *positions, int axis)
{
    const double step = 1024;
    double first = array_value(positions, positions->data, axis);
    return positions->element == ELEMENT_F64 && isfinite(first) ? trunc(first / step) * step : 0;
}

INLINE unsigned colour_bits(const struct array *colours, long long index)
{
    if (colours->channels == 0)
        return 0;
    const unsigned char *entry = colours->data + index * colours->column_stride;
    if (colours->channels == 1)
        return float_bits((float)array_value(colours, entry, 0));
    float white = colours->element >= ELEMENT_F16   ? 1.0f
                  : colours->element == ELEMENT_U16 ? 65535.0f
                                                    : 255.0f;
    unsigned bits = 0xff000000;
    for (int c = 0; c < 3; c++)
        bits |= sample_quantize((float)array_value(colours, entry, c) / white, 255) << 8 * c;
    return bits;
}

INLINE void gather(const struct gather_args *args, int x, int y)
{
    const struct array *positions = &args->positions;
    long long index = (long long)y * args->to.shape.width + x;
    unsigned *vertex = (unsigned *)(args->to.data + y * args->to.pitch) + 4 * x;
    bool exists = index < positions->width;
    const unsigned char *point = positions->data + (exists ? index : 0) * positions->column_stride;
    for (int axis = 0; axis < 3; axis++) {
        double along = array_value(positions, point, axis) - origin_along(positions, axis);
        vertex[axis] = exists ? float_bits((float)along) : 0;
    }
    vertex[3] = exists ? colour_bits(&args->colours, index) : 0;
}

PIXEL_KERNEL(gather, struct gather_args)
