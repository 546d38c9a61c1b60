/* Geometry as kernels see it. The arrays are a user's, and may hold anything. */
#pragma once

#include "kernels/kernel.h"
#include "kernels/vertex_array.h"

/* A kernel that has a thread for each vertex or face runs over rows of this many. */
enum { VERTEX_ROW = 4096 };

struct mesh {
    struct vertex_array positions;
    struct vertex_array corners; /* with no data, they are those of a grid, or come in pairs */
    int count, face_count;
    int corner_count; /* of each face: 3, 2, or 0 to draw the vertices as points */
    int grid_width;
};

/* Two triangles to a cell, row by row. */
INLINE void grid_corners(int width, int face, int corners[3])
{
    int cell = face / 2, first = cell + cell / (width - 1);
    corners[0] = face % 2 ? first + 1 : first;
    corners[1] = first + width;
    corners[2] = face % 2 ? first + width + 1 : first + 1;
}

INLINE long long load_corner(const struct vertex_array *corners, int face, int corner)
{
    const unsigned char *at = vertex_array_address(corners, face, corner);
    if (vertex_array_holds(corners, ELEMENT_I32) || vertex_array_holds(corners, ELEMENT_U32))
        return (int)element_bits(at, 4, false);
    if (vertex_array_holds(corners, ELEMENT_I64) || vertex_array_holds(corners, ELEMENT_U64))
        return (long long)element_bits(at, 8, false);
    return (long long)fmin(vertex_array_decode(corners, face, corner), 1e18);
}

/* Returns false if a corner names no vertex, and gives vertex 0 in its place. A segment's third
 * corner is its second again. */
INLINE bool mesh_corners(const struct mesh *mesh, int face, int corners[3])
{
    if (mesh->grid_width) {
        grid_corners(mesh->grid_width, face, corners);
        return true;
    }
    bool all_exist = true;
    UNROLLED
    for (int i = 0; i < 3; i++) {
        int corner = i < mesh->corner_count ? i : 1;
        long long vertex =
            mesh->corners.data ? load_corner(&mesh->corners, face, corner) : 2 * face + corner;
        bool exists = vertex >= 0 && vertex < mesh->count;
        corners[i] = exists ? (int)vertex : 0;
        all_exist &= exists;
    }
    return all_exist;
}

INLINE bool is_finite_point(const double point[3])
{
    return isfinite(point[0]) && isfinite(point[1]) && isfinite(point[2]);
}
