#include "kernels/camera_unpack.h"

INLINE void camera_bgr(const struct camera_unpack_args *args, int x, int y)
{
    const unsigned char *row = args->from + y * args->pitch;
    int channels = args->to.shape.channels, at = x * channels;
    float alpha = channels == 4 ? sample_load(row, at + 3, SAMPLE_U8) : 1;
    plane_store(&args->to, x, y,
                vec4_of(sample_load(row, at + 2, SAMPLE_U8), sample_load(row, at + 1, SAMPLE_U8),
                        sample_load(row, at, SAMPLE_U8), alpha));
}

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

PIXEL_KERNEL(camera_bgr, struct camera_unpack_args)
PIXEL_KERNEL(camera_mipi, struct camera_unpack_args)
