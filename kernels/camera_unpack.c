#include "kernels/camera_unpack.h"

/* A group is the high bytes of four samples (or two), and then one byte with the low bits of all,
 * the first sample's lowest. */
INLINE void camera_mipi(const struct camera_unpack_args *args, int x, int y)
{
    int low_bits = args->bits - 8, shift = low_bits == 2 ? 2 : 1, count = 1 << shift;
    int place = x & (count - 1), group_at = (x >> shift) * (count + 1);
    const unsigned char *group = args->from + y * args->pitch + group_at;
    unsigned low = group[count] >> place * low_bits & ((1 << low_bits) - 1);
    float value = sample_decode(group[place] << low_bits | low, SAMPLE_U16);
    plane_store(&args->to, x, y, vec4_of(value, value, value, 1));
}

PIXEL_KERNEL(camera_mipi, struct camera_unpack_args)
