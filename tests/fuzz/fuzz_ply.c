#include "sources/source.h"
#include "support.h"

static void check_mesh(const struct mesh *mesh)
{
    size_t count = mesh->meaning.vertex_count;
    REQUIRE(count > 0 && 4 * sizeof(float) * count <= mesh->vertices.bytes->size);
    REQUIRE(!mesh->normals || mesh->normals->size == 3 * sizeof(float) * count);
    if (!mesh->triangles)
        return;
    REQUIRE(mesh->triangles->size == 3 * mesh->faces->size);
    for (size_t i = 0; i < mesh->triangles->size / sizeof(uint32_t); i++)
        REQUIRE(((const uint32_t *)mesh->triangles->data)[i] < count);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct blob *file = blob_wrap((void *)data, size, NULL, NULL);
    struct mesh mesh;
    struct error error = {0};
    if (source_decode_mesh(file, &mesh, &error))
        check_mesh(&mesh);
    else
        fuzz_check_error(&error);
    mesh_release(&mesh);
    blob_unref(file);
    return 0;
}
