#include "sources/meshes/obj_materials.h"

#include <ctype.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"
#include "sources/meshes/values.h"

enum { MOST_LIBRARIES = 1024, LIBRARY_LIMIT = 64 << 20, MOST_NAME_BYTES = 1024 };

/* Names may have spaces in them. The caller frees it. */
static char *rest_of_line(struct scanner line)
{
    scanner_skip(&line);
    while (line.end > line.at && isspace(line.end[-1]))
        line.end--;
    return text_format("%.*s", (int)MIN(scanner_left(&line), MOST_NAME_BYTES), line.at);
}

static bool add_material(struct obj_materials *materials, struct scanner line, struct error *error)
{
    char *name = rest_of_line(line);
    json_object_set_new_nocheck(materials->rows, name,
                                json_integer((json_int_t)materials->colours.count));
    free(name);
    const uint8_t grey[3] = {MESH_PLAIN_GREY, MESH_PLAIN_GREY, MESH_PLAIN_GREY};
    return list_append(&materials->colours, grey, sizeof grey, error);
}

/* One number stands for all three. Other forms, such as "Kd spectral FILE", are ignored. */
static void read_diffuse(struct scanner line, uint8_t colour[3])
{
    line.start = line.at; /* nobody reads the error, so it need not count lines */
    double rgb[3];
    int count = 0;
    while (count < 3 && mesh_number(&line, "a colour", &rgb[count], &(struct error){0}))
        count++;
    for (int i = 0; i < 3 && count > 0; i++)
        colour[i] = mesh_colour_byte(rgb[count == 3 ? i : 0]);
}

/* Beside a texture the diffuse colour means little, and is often black. */
static bool read_library(struct obj_materials *materials, const struct blob *file,
                         struct error *error)
{
    uint8_t *colour = NULL; /* of the material that is being described */
    for (struct scanner scanner = scanner_start(file); scanner_left(&scanner) > 0;) {
        struct scanner line = scanner_line(&scanner);
        char word[WORD_SIZE];
        scanner_word(&line, word);
        if (strcasecmp(word, "newmtl") == 0) {
            if (!add_material(materials, line, error))
                return false;
            colour = (uint8_t *)materials->colours.items + 3 * (materials->colours.count - 1);
        } else if (colour && strcasecmp(word, "Kd") == 0) {
            read_diffuse(line, colour);
        } else if (colour && strcasecmp(word, "map_Kd") == 0) {
            materials->has_textures = true;
            memset(colour, MESH_PLAIN_GREY, 3);
            colour = NULL;
        }
    }
    return true;
}

/* A library lies in the mesh's folder or below it. A file from another machine may name it by a
 * whole path there, or with backslashes, and then the last part of the name is tried. */
static char *find_library(const char *name, const char *path)
{
    char *given = text_format("%s", name);
    for (char *at = given; (at = strchr(at, '\\'));)
        *at = '/';
    char *library = *given == '/' || strstr(given, "../") ? NULL : path_beside(path, given);
    if (!library || !file_exists(library)) {
        const char *slash = strrchr(given, '/');
        free(library);
        library = path_beside(path, slash ? slash + 1 : given);
    }
    free(given);
    return library;
}

static bool load(struct obj_materials *materials, const char *name, const char *path)
{
    json_t *earlier = json_object_get(materials->libraries, name);
    if (earlier || json_object_size(materials->libraries) == MOST_LIBRARIES)
        return json_is_true(earlier);
    struct error error;
    char *library = find_library(name, path);
    struct blob *file = file_exists(library) ? file_read(library, LIBRARY_LIMIT, &error) : NULL;
    bool ok = file && read_library(materials, file, &error);
    json_object_set_new_nocheck(materials->libraries, name, json_boolean(ok));
    blob_unref(file);
    free(library);
    return ok;
}

void obj_materials_load(struct obj_materials *materials, struct scanner line, const char *path,
                        struct mesh_builder *mesh)
{
    if (!materials->rows)
        *materials = (struct obj_materials){.rows = json_object(), .libraries = json_object()};
    /* The line is one name with spaces in it, or else several names. */
    size_t known = json_object_size(materials->libraries);
    char *whole = rest_of_line(line), word[WORD_SIZE];
    if (*whole && !load(materials, whole, path)) {
        bool has_any = false;
        while (scanner_word(&line, word))
            has_any |= load(materials, word, path);
        if (!has_any && json_object_size(materials->libraries) > known)
            mesh_notice(mesh, "it has no colours from %.80s, which cannot be read beside it",
                        whole);
    }
    free(whole);
}

uint32_t obj_materials_find(const struct obj_materials *materials, struct scanner line)
{
    char *name = rest_of_line(line);
    const json_t *row = json_object_get(materials->rows, name);
    free(name);
    return row ? (uint32_t)json_integer_value(row) : OBJ_NONE;
}

void obj_materials_release(struct obj_materials *materials)
{
    json_decref(materials->rows);
    json_decref(materials->libraries);
    list_release(&materials->colours);
}
