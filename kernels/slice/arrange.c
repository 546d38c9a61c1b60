#include "kernels/slice/arrange.h"

/* How many pixels of a row one thread copies. */
enum { GPU_STRETCH = 1, CPU_STRETCH = 256 };

#ifdef __CUDACC__
enum { STRETCH = GPU_STRETCH };
#else
enum { STRETCH = CPU_STRETCH };
#endif

INLINE void store_bits(unsigned char *to, unsigned long long bits, int bytes)
{
    if (bytes == 1)
        *to = (unsigned char)bits;
    else if (bytes == 2)
        *(unsigned short *)to = (unsigned short)bits;
    else if (bytes == 4)
        *(unsigned *)to = (unsigned)bits;
    else
        *(unsigned long long *)to = bits;
}

/* With no `from`, it writes zeros. */
INLINE void copy_parts(const struct arrange_args *args, unsigned char *to,
                       const unsigned char *from, int count, int bytes)
{
    for (int i = 0; i < count; i++)
        store_bits(to + i * args->to_column_stride,
                   from ? element_bits(from + i * args->column_stride, bytes, args->is_swapped) : 0,
                   bytes);
}

INLINE void copy_channel(const struct arrange_args *args, unsigned char *to,
                         const unsigned char *from, int count)
{
    int bytes = element_bytes(element_part(args->element));
    for (int part = 0; part < element_bytes(args->element); part += bytes) {
        const unsigned char *first = from ? from + part : from;
        if (bytes == 1)
            copy_parts(args, to + part, first, count, 1);
        else if (bytes == 2)
            copy_parts(args, to + part, first, count, 2);
        else if (bytes == 4)
            copy_parts(args, to + part, first, count, 4);
        else
            copy_parts(args, to + part, first, count, 8);
    }
}

INLINE long long tile_offset(const struct arrange_args *args, int tile)
{
    long long offset = 0;
    for (int i = args->tile_rank - 1; i >= 0; i--) {
        offset += tile % args->tile_axes[i].size * args->tile_axes[i].stride;
        tile /= args->tile_axes[i].size;
    }
    return offset;
}

INLINE void arrange(const struct arrange_args *args, int x, int y)
{
    int end = clamp_int(x + STRETCH, 0, args->columns * args->width);
    while (x < end) {
        int tile = y / args->height * args->columns + x / args->width;
        int column = x % args->width, count = clamp_int(args->width - column, 1, end - x);
        long long offset = tile_offset(args, tile) + y % args->height * args->row_stride +
                           column * args->column_stride;
        unsigned char *to = args->to + y * args->to_row_stride + x * args->to_column_stride;
        for (int c = 0; c < args->channels; c++)
            copy_channel(args, to + c * args->to_channel_stride,
                         tile < args->tiles ? args->from + offset + args->channel_offsets[c] : NULL,
                         count);
        x += count;
    }
}

STEP_KERNEL(arrange, struct arrange_args, STRETCH, GPU_STRETCH)
