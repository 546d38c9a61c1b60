/* Draws points without a rasteriser. Each pixel has a key, a point's depth above its index, and
 * keeps the least that falls on it. Colours are looked up afterwards, once per pixel. */
#pragma once

#include "kernels/vertices.h"

#define NO_POINT (~0ull)

/* It looks at the sphere of radius 1 that the bounds are scaled to. */
struct camera {
    /* Dotted with (x, y, z, 1), they give how far a point is to the right, down and ahead. */
    float axes[3][4];
    float focal_length; /* in pixels */
    float near, far;
    int up_axis;
    float up_sign;
};

enum colouring { COLOUR_PACKED, COLOUR_BY_VALUE, COLOUR_BY_HEIGHT, COLOUR_PLAIN };

enum { PALETTE_SIZE = 256 };

/* Red in the low byte, as for all packed colours. */
enum { PLAIN_COLOUR = 0xc0ccd4, NO_VALUE_COLOUR = 0x808080 };

enum { CLOUD_COLOUR, CLOUD_DEPTH, CLOUD_MASK, CLOUD_INDEX, CLOUD_OUTPUTS };

struct cloud_args {
    struct vertices vertices;
    const struct bounds *bounds;
    struct camera camera;
    int width, height;
    unsigned long long *centres, *discs; /* keys; the same ones for points of one pixel */
    int point_size;
    enum colouring colouring;
    const unsigned *palette;
    float shading, background[4];
    struct plane outputs[CLOUD_OUTPUTS]; /* with no channels where one is not wanted */
};

/* Over the vertices, in rows of VERTEX_ROW: fills `centres`. */
extern const struct kernel cloud_splat_kernel;

/* Over the picture. The first fills `discs` from `centres`, at a cost that does not grow with the
 * cloud. The second fills the outputs from `discs`. */
extern const struct kernel cloud_widen_kernel, cloud_resolve_kernel;
