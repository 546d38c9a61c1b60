/* Each map is a line through evenly spaced knots, fitted by least squares to lie within two steps
 * in 255 of the original:
 *
 * - viridis and magma are by Stefan van der Walt and Nathaniel Smith, viridis with Eric Firing;
 * - turbo is by Anton Mikhailov, at Google;
 * - coolwarm is by Kenneth Moreland. */
#include "view/display/colormap.h"

#include <stddef.h>

const char *const colormap_names[] = {"gray", "viridis", "magma", "turbo", "coolwarm", NULL};

enum { SEGMENTS = 32 };

/* 0xRRGGBB */
static const unsigned knots[][SEGMENTS + 1] = {
    [COLORMAP_VIRIDIS] = {0x440154, 0x470d60, 0x48186a, 0x482374, 0x472d7b, 0x453681, 0x424086,
                          0x3f4989, 0x3b528b, 0x375a8d, 0x33638d, 0x2f6a8e, 0x2c728e, 0x297a8e,
                          0x26818e, 0x23898e, 0x21908d, 0x1f988b, 0x1e9f88, 0x21a685, 0x27ae80,
                          0x31b57b, 0x3dbc74, 0x4cc26c, 0x5cc963, 0x6ece58, 0x81d44c, 0x96d840,
                          0xabdc32, 0xc0df24, 0xd5e219, 0xeae519, 0xfde725},
    [COLORMAP_MAGMA] = {0x000004, 0x030311, 0x0a0822, 0x130d33, 0x1d1146, 0x28125a, 0x36106b,
                        0x430f76, 0x50127c, 0x5d177f, 0x691c81, 0x762181, 0x822682, 0x8f2a81,
                        0x9c2e7f, 0xa9327d, 0xb6377a, 0xc33b75, 0xd04170, 0xdb486a, 0xe65063,
                        0xef5c5e, 0xf5695b, 0xf9785c, 0xfc8761, 0xfd9668, 0xfea571, 0xfeb47b,
                        0xfec387, 0xfed194, 0xfde0a1, 0xfceeb0, 0xfcfdbf},
    [COLORMAP_TURBO] = {0x30123b, 0x3a2a74, 0x4040a2, 0x4556c7, 0x476be4, 0x477ff7, 0x4393ff,
                        0x37a8fb, 0x29bbec, 0x1ccdd8, 0x17dcc3, 0x1de8b0, 0x30f299, 0x4cf97e,
                        0x6bfe63, 0x8aff4c, 0xa3fd3c, 0xb8f734, 0xcced34, 0xdee037, 0xedd03a,
                        0xf8c03a, 0xfdae35, 0xfe982c, 0xfc8022, 0xf56817, 0xec520e, 0xe14009,
                        0xd23105, 0xc12302, 0xac1701, 0x950c01, 0x7a0403},
    [COLORMAP_COOLWARM] = {0x3b4cc0, 0x445acc, 0x4d68d7, 0x5775e1, 0x6282ea, 0x6c8ef1, 0x779af7,
                           0x82a5fb, 0x8db0fe, 0x98b9ff, 0xa3c2ff, 0xaec9fd, 0xb8d0f9, 0xc2d5f4,
                           0xccd9ee, 0xd5dbe6, 0xdddddd, 0xe5d8d1, 0xecd3c5, 0xf1ccb9, 0xf5c4ad,
                           0xf7bba0, 0xf7b194, 0xf7a687, 0xf49a7b, 0xf18d6f, 0xec7f63, 0xe57058,
                           0xde604d, 0xd55042, 0xcb3e38, 0xc0282f, 0xb40426},
};

unsigned colormap_at(enum colormap map, double level)
{
    if (map == COLORMAP_GRAY)
        return 0xff000000u | 0x010101u * (unsigned)lround(255 * level);
    int segment = clamp_int((int)(level * SEGMENTS), 0, SEGMENTS - 1);
    double along = level * SEGMENTS - segment;
    unsigned colour = 0xff;
    for (int shift = 0; shift < 24; shift += 8) {
        double from = knots[map][segment] >> shift & 0xff;
        double to = knots[map][segment + 1] >> shift & 0xff;
        colour = colour << 8 | (unsigned)lround(from + along * (to - from));
    }
    return colour;
}
