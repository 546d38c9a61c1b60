/* Normals for a mesh that came without. */
#pragma once

#include "kernels/world/mesh.h"

/* Adds each triangle's normal to its corners' sums, weighted by the angle there. The sums are three
 * integers a vertex, which start as zeros: unlike floats, they add up the same in any order. */
struct vertex_normals_args {
    struct mesh mesh;
    int *sums;
};

/* Over the triangles, in rows of VERTEX_ROW. */
extern const struct kernel vertex_normals_kernel;
