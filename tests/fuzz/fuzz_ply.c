#include "sources/ply.h"
#include "support.h"

static void check_geometry(const struct geometry *geometry)
{
    REQUIRE(geometry->count > 0);
    REQUIRE(array_bytes(&geometry->positions) <= geometry->positions.memory->size);
    if (!geometry->triangles)
        return;
    REQUIRE(geometry->triangles->size == 3 * geometry->faces->size);
    for (size_t i = 0; i < 3 * geometry_triangle_count(geometry); i++)
        REQUIRE(((const uint32_t *)geometry->triangles->data)[i] < (uint32_t)geometry->count);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct blob *file = blob_wrap((void *)data, size, NULL, NULL);
    struct error error = {0};
    struct geometry *geometry = ply_decode(file, &error);
    if (geometry)
        check_geometry(geometry);
    else
        fuzz_check_error(&error);
    geometry_unref(geometry);
    blob_unref(file);
    return 0;
}
