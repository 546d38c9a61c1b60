#include "kernels/paeth.h"

#include "kernels/compat.h"

enum { BATCH = 256 };

INLINE short distance(short value)
{
    return value > -value ? value : -value;
}

INLINE unsigned char predict(short left, short up, short corner)
{
    short to_left = distance(up - corner), to_up = distance(left - corner);
    short to_corner = distance(left + up - 2 * corner);
    short other = to_up <= to_corner ? up : corner;
    return to_left <= (to_up < to_corner ? to_up : to_corner) ? left : other;
}

/* Alpha is filtered too and then dropped, which keeps the first loop simple enough to vectorise. */
void paeth_filter_row(unsigned char *to, const unsigned char *row, const unsigned char *above,
                      int width)
{
    for (int i = 0; i < 3; i++)
        to[i] = row[i] - above[i];
    for (int x = 1; x < width; x += BATCH) {
        unsigned char errors[4 * BATCH];
        const unsigned char *now = row + 4 * x, *up = above + 4 * x;
        int count = clamp_int(width - x, 0, BATCH);
        for (int i = 0; i < 4 * count; i++)
            errors[i] = now[i] - predict(now[i - 4], up[i], up[i - 4]);
        for (int i = 0; i < count; i++)
            memcpy(to + 3 * (x + i), errors + 4 * i, 4);
    }
}
