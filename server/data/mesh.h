/* Triangles in host memory. */
#pragma once

#include "base/bitmap.h"
#include "base/meaning.h"

struct mesh {
    struct bitmap vertices; /* a list of vertices, as meaning.h lays it out */
    struct meaning meaning;
    struct blob *normals;   /* three floats per vertex, or NULL */
    struct blob *triangles; /* three uint32_t per triangle, all valid; NULL for a point cloud */
    struct blob *faces;     /* per triangle, a uint32_t: the file's face that it was cut from */
};

static inline void mesh_release(struct mesh *mesh)
{
    bitmap_release(&mesh->vertices);
    blob_unref(mesh->normals);
    blob_unref(mesh->triangles);
    blob_unref(mesh->faces);
    *mesh = (struct mesh){0};
}
