#include "kernels/world/vertex_normals.h"

#include "kernels/atomic.h"
#include "kernels/world/projection.h"

#define UNITS_PER_RADIAN 65536.0f

INLINE vec4 direction_between(const double from[3], const double to[3])
{
    return vec4_unit(
        vec4_of((float)(to[0] - from[0]), (float)(to[1] - from[1]), (float)(to[2] - from[2]), 0));
}

INLINE void vertex_normals(const struct vertex_normals_args *args, int column, int row)
{
    int face = row * VERTEX_ROW + column, corners[3];
    if (face >= args->mesh.face_count || !mesh_corners(&args->mesh, face, corners))
        return;
    double positions[3][3];
    vec4 sides[3];
    UNROLLED
    for (int i = 0; i < 3; i++)
        vertex_array_load(&args->mesh.positions, corners[i], positions[i]);
    UNROLLED
    for (int i = 0; i < 3; i++)
        sides[i] = direction_between(positions[i], positions[(i + 1) % 3]);
    vec4 normal = vec4_unit(vec4_cross(sides[0], sides[1]));
    UNROLLED
    for (int i = 0; i < 3; i++) {
        float angle = acosf(clamp_float(-vec4_dot3(sides[i], sides[(i + 2) % 3]), -1, 1));
        for (int axis = 0; axis < 3; axis++)
            atomic_add((unsigned *)&args->sums[3ll * corners[i] + axis],
                       (int)(normal[axis] * angle * UNITS_PER_RADIAN));
    }
}

PIXEL_KERNEL(vertex_normals, struct vertex_normals_args)
