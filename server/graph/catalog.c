#include "graph/catalog.h"

#include <string.h>

#include "base/embedded.h"
#include "base/file.h"
#include "base/memory.h"
#include "data/array.h"
#include "data/frame.h"
#include "graph/combined_source.h"
#include "passes/curve.h"
#include "passes/passes.h"
#include "passes/slicer.h"
#include "sources/meshes/meshes.h"
#include "sources/series.h"
#include "sources/source.h"
#include "view/world/world.h"

#define GALLERY "examples/gallery/"
#define POINTS "points"

static const struct {
    const char *extension;
    pass_opener *open;
} kinds[] = {
    {".frag", render_open_shader},
    {".glsl", render_open_shader},
    {".fs", render_open_shader},
    {".cu", render_open_kernel},
};

char *catalog_gallery_path(int index)
{
    for (const struct embedded *file = embedded_files; file->name; file++) {
        bool is_entry =
            text_starts_with(file->name, GALLERY) && !strchr(file->name + strlen(GALLERY), '/');
        if (is_entry && index-- == 0)
            return text_format(":/%s", file->name);
    }
    return NULL;
}

bool catalog_is_built_in(const char *name)
{
    for (int i = 0; render_filter_name(i); i++)
        if (strcmp(render_filter_name(i), name) == 0)
            return true;
    return strcmp(name, POINTS) == 0;
}

char *catalog_resolve(const char *use)
{
    char *path, name[NAME_SIZE];
    for (int i = 0; (path = catalog_gallery_path(i)); i++) {
        name_from_path(name, path);
        if (strcmp(name, use) == 0)
            return path;
        free(path);
    }
    return text_format("%s", use);
}

bool catalog_is_code(const struct pass_spec *spec)
{
    for (int i = 0; i < COUNT_OF(kinds); i++)
        if (path_has_extension(spec->path, kinds[i].extension))
            return true;
    return spec->code;
}

static void explain_unknown(const char *path, struct error *error)
{
    if (strcmp(path, "-") == 0) {
        error_set(error, ERROR_BAD_FILE, "-: standard input needs --raw WxH:FORMAT");
        return;
    }
    if (file_exists(path)) {
        source_refuse(path, error);
        error_set(error, error->code, "%s\nRaw frames need --raw WxH:FORMAT.", error->message);
        return;
    }
    error_set(error, ERROR_NOT_FOUND, "%s: no such file, gallery entry or built-in pass (", path);
    for (int i = 0; render_filter_name(i); i++)
        error_set(error, ERROR_NOT_FOUND, "%s%s, ", error->message, render_filter_name(i));
    error_set(error, ERROR_NOT_FOUND, "%s" POINTS ")", error->message);
}

static struct pass *open_one(const struct pass_spec *spec, struct error *error)
{
    if (spec->raw)
        return source_open_raw(spec, error);
    if (spec->code)
        return render_open_shader(spec, error);
    if (strcmp(spec->path, POINTS) == 0)
        return world_pass_open(spec, error);
    if (catalog_is_built_in(spec->path))
        return render_open_filter(spec, error);
    if (mesh_extension(spec->path) && !series_is_path(spec->path))
        return mesh_open(spec, error);
    if (source_is_image_path(spec->path))
        return source_open_file(spec, error);
    for (int i = 0; i < COUNT_OF(kinds); i++)
        if (path_has_extension(spec->path, kinds[i].extension))
            return kinds[i].open(spec, error);
    explain_unknown(spec->path, error);
    return NULL;
}

struct pass *catalog_open(const struct pass_spec *spec, struct error *error)
{
    return json_object_get(spec->entry, "with") ? combined_source_open(spec, open_one, error)
                                                : open_one(spec, error);
}

static bool has_array(const struct frame *frame)
{
    return frame_find(frame, DATA_ARRAY) && !curve_suits(frame);
}

static bool has_mosaic(const struct frame *frame)
{
    const struct item *item = frame_find(frame, DATA_ARRAY);
    return !frame || (item && item->array->appearance.bayer != BAYER_NONE);
}

const struct adapter *catalog_adapter_at(int index)
{
    static const struct adapter adapters[] = {
        {GIVES_ARRAY, "curve", curve_open, curve_suits},
        {GIVES_ARRAY, NULL, slicer_open, has_array},
        {GIVES_BAYER, "debayer", render_open_filter, has_mosaic},
        {GIVES_GEOMETRY, POINTS, world_pass_open, world_suits},
        {GIVES_ARRAY, "world", world_pass_open, world_suits, .unless = GIVES_GEOMETRY},
        {GIVES_LAYERS, NULL, world_pass_open_as_source, world_suits},
    };
    return index < COUNT_OF(adapters) ? &adapters[index] : NULL;
}
