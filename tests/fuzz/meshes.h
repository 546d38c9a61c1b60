/* The body of each mesh format's fuzzer. */
#pragma once

#include "data/geometry.h"
#include "kernels/vertex_array.h"
#include "sources/meshes/meshes.h"
#include "support.h"

static inline void check_geometry(const struct geometry *geometry)
{
    REQUIRE(geometry->count > 0);
    REQUIRE(array_bytes(&geometry->positions) <= geometry->positions.memory->size);
    struct vertex_array corners = geometry_view(&geometry->corners);
    for (int face = 0; face < geometry->face_count; face++)
        for (int i = 0; i < geometry->corner_count; i++)
            REQUIRE(vertex_array_at(&corners, face, i) < geometry->count);
    for (int i = 0; i < geometry->attribute_count; i++)
        REQUIRE(name_is_valid(geometry->attributes[i].name));
}

static inline int fuzz_mesh(const char *path, const uint8_t *data, size_t size)
{
    struct blob *file = blob_wrap((void *)data, size, NULL, NULL);
    struct error error = {0};
    struct decoded decoded;
    if (mesh_decode(file, path, &decoded, &error))
        check_geometry(decoded.geometry);
    else
        fuzz_check_error(&error);
    decoded_release(&decoded);
    blob_unref(file);
    return 0;
}
