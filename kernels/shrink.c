#include "kernels/shrink.h"

#include "kernels/picture.h"

/* The pixels that one result covers along an axis, the first and last of them only in part. */
struct cover {
    float from, to;
    int first, last;
};

INLINE struct cover cover_of(int index, float step, int size)
{
    float from = (float)index * step, to = clamp_float(from + step, 0, (float)size);
    int whole = (int)to;
    struct cover cover = {from, to, (int)from, (float)whole < to ? whole : whole - 1};
    return cover;
}

INLINE float cover_weight(struct cover cover, int at)
{
    float low = (float)at, high = low + 1;
    return (high < cover.to ? high : cover.to) - (low > cover.from ? low : cover.from);
}

/* The channels keep their places in the word, which saves shifting them. */
INLINE vec4 spread(unsigned pixel)
{
#ifdef __CUDACC__
    return vec4_of(pixel & 0xff, pixel & 0xff00, pixel & 0xff0000, 0);
#else
    typedef int words __attribute__((vector_size(16)));
    return __builtin_convertvector((words){0xff, 0xff00, 0xff0000, 0} & (int)pixel, vec4);
#endif
}

INLINE void shrink(const struct shrink_args *args, int x, int y)
{
    int inner_x = x - args->left, inner_y = y - args->top;
    if (inner_x < 0 || inner_y < 0 || inner_x >= args->width || inner_y >= args->height) {
        picture_store(&args->to, x, y, 255u << 24);
        return;
    }
    struct cover across = cover_of(inner_x, args->step_x, args->from.shape.width);
    struct cover down = cover_of(inner_y, args->step_y, args->from.shape.height);
    vec4 sum = vec4_of(0, 0, 0, 0);
    for (int column = across.first; column <= across.last; column++) {
        vec4 part = vec4_of(0, 0, 0, 0);
        for (int row = down.first; row <= down.last; row++)
            part = part + spread(picture_load(&args->from, column, row)) * cover_weight(down, row);
        sum = sum + part * cover_weight(across, column);
    }
    float area = (across.to - across.from) * (down.to - down.from);
    vec4 mean = sum / (vec4_of(1, 0x100, 0x10000, 1) * area) + 0.5f;
    picture_store(&args->to, x, y,
                  (int)mean[0] | (int)mean[1] << 8 | (int)mean[2] << 16 | 255u << 24);
}

PIXEL_KERNEL(shrink, struct shrink_args)
