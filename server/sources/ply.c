#include "sources/ply.h"

#include "base/file.h"
#include "sources/meshes/meshes.h"

struct geometry *ply_decode(const struct blob *file, struct error *error)
{
    struct decoded decoded;
    return mesh_decode(file, ".ply", &decoded, error) ? decoded.geometry : NULL;
}

struct geometry *ply_read(const char *path, struct error *error)
{
    struct blob *file = file_read(path, SOURCE_FILE_LIMIT, error);
    if (!file)
        return NULL;
    struct geometry *geometry = ply_decode(file, error);
    blob_unref(file);
    if (!geometry)
        error_prefix(error, "%s", path);
    return geometry;
}
