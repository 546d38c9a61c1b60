#include "kernels/filters/doubles.h"

INLINE void to_doubles(const struct to_doubles_args *args, int x, int y)
{
    enum element element = args->from.element;
    long long step =
        element_is_complex(element) ? element_bytes(element) / 2 : args->from.channel_stride;
    for (int c = 0; c < args->to.channels; c++) {
        double value =
            element_value(raster_address(&args->from, x, y, 0) + c * step, element, false);
        bool is_missing = args->has_missing && value_is_missing(value, args->missing, element);
        *(double *)raster_address(&args->to, x, y, c) = is_missing ? (double)FILTER_NAN : value;
    }
}

PIXEL_KERNEL(to_doubles, struct to_doubles_args)
