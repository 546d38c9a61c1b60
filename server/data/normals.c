#include "data/normals.h"

#include <math.h>
#include <string.h>

#include "kernels/vertex_array.h"

static void add_triangle(float (*normals)[3], const struct vertex_array *positions,
                         const uint32_t corners[3])
{
    double a[3], b[3];
    for (int axis = 0; axis < 3; axis++) {
        double first = vertex_array_at(positions, (int)corners[0], axis);
        a[axis] = vertex_array_at(positions, (int)corners[1], axis) - first;
        b[axis] = vertex_array_at(positions, (int)corners[2], axis) - first;
    }
    float normal[3];
    for (int axis = 0; axis < 3; axis++) {
        int next = (axis + 1) % 3, last = (axis + 2) % 3;
        normal[axis] = (float)(a[next] * b[last] - a[last] * b[next]);
    }
    for (int i = 0; i < 9 && isfinite(normal[0] + normal[1] + normal[2]); i++)
        normals[corners[i / 3]][i % 3] += normal[i % 3];
}

bool normals_add(struct geometry *geometry, struct error *error)
{
    struct array normals;
    if (!array_create(&normals, ELEMENT_F32, 2, (int64_t[]){geometry->count, 3}, error))
        return false;
    float(*sums)[3] = memset(normals.memory->data, 0, array_bytes(&normals));
    struct vertex_array positions = geometry_view(&geometry->positions);
    for (size_t i = 0; i < geometry_triangle_count(geometry); i++)
        add_triangle(sums, &positions, (const uint32_t *)geometry->triangles->data + 3 * i);
    normals_normalise(&normals);
    bool ok = geometry_add_attribute(geometry, ATTRIBUTE_NORMAL, &normals, error);
    array_release(&normals);
    return ok;
}

void normals_normalise(struct array *normals)
{
    float *n = (float *)normals->memory->data;
    for (int64_t left = normals->axes[0].size; left > 0; left--, n += 3) {
        double length = sqrt((double)n[0] * n[0] + (double)n[1] * n[1] + (double)n[2] * n[2]);
        for (int i = 0; i < 3; i++)
            n[i] = length > 0 && isfinite(length) ? (float)(n[i] / length) : 0;
    }
}
