#include "sources/meshes/meshes.h"

#include "base/file.h"
#include "base/memory.h"
#include "sources/meshes/mesh_builder.h"

#define AS_ENTRY(name) {"." #name, name##_read_mesh},
#define AS_TEXT(name) " ." #name

static const struct mesh_format {
    const char *extension;
    mesh_reader *read;
} formats[] = {MESH_FORMATS(AS_ENTRY)};

static const struct mesh_format *find_format(const char *path)
{
    for (int i = 0; i < COUNT_OF(formats); i++)
        if (path_has_extension(path, formats[i].extension))
            return &formats[i];
    return NULL;
}

const char *mesh_extension(const char *path)
{
    const struct mesh_format *format = find_format(path);
    return format ? format->extension : NULL;
}

bool mesh_decode(const struct blob *file, const char *path, struct decoded *out,
                 struct error *error)
{
    *out = (struct decoded){0};
    const struct mesh_format *format = find_format(path);
    if (!format)
        return FAIL(error, ERROR_BAD_FILE,
                    "a mesh file's name ends in one of" MESH_FORMATS(AS_TEXT));
    struct mesh_builder mesh = {0};
    if (format->read(&mesh, file, path, error))
        out->geometry = mesh_finish(&mesh, error);
    if (out->geometry)
        text_print(out->notice, sizeof out->notice, "%s", mesh.notice);
    mesh_release(&mesh);
    return out->geometry != NULL;
}

struct frame *mesh_file_read(const char *path, json_t *notices, struct error *error)
{
    struct blob *file = file_read(path, SOURCE_FILE_LIMIT, error);
    if (!file)
        return NULL;
    struct decoded decoded;
    bool ok = mesh_decode(file, path, &decoded, error);
    blob_unref(file);
    if (!ok) {
        error_prefix(error, "%s", path);
        return NULL;
    }
    char name[NAME_SIZE];
    name_from_path(name, path);
    if (decoded.notice[0])
        json_array_append_new(notices, json_string(decoded.notice));
    struct frame *frame = frame_create(0);
    frame_add_geometry(frame, name, decoded.geometry);
    return frame;
}
