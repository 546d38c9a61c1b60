/* Draws vertices as points. */
#pragma once

#include "kernels/world/keys.h"
#include "kernels/world/mesh.h"

struct point_args {
    struct mesh mesh;
    struct projection projection;
    unsigned first_number;
    int size;
    unsigned long long *centres, *discs; /* keys; the same ones for points of one pixel */
};

/* Over the vertices, in rows of VERTEX_ROW: fills `centres`. */
extern const struct kernel point_splat_kernel;

/* Over the picture: fills `discs` from `centres`, at a cost that does not grow with the cloud. */
extern const struct kernel point_widen_kernel;
