/* Wavefront OBJ: vertices with or without colours, normals, faces, lines, and the colours of
 * materials. All objects and groups become one mesh. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "sources/format.h"
#include "sources/meshes/obj_materials.h"
#include "sources/meshes/values.h"

enum { MOST_NUMBERS = 7 }; /* x, y, z, and a colour with alpha */

struct obj {
    struct mesh_builder *mesh;
    const char *path;
    struct list positions; /* three doubles each */
    struct list colours;   /* three floats each, up to the last vertex that has any */
    struct list normals;   /* three floats each */
    struct list corner_normals, face_materials; /* rows, as uint32_t */
    struct obj_materials materials;
    uint32_t material;
    /* A face may come before its vertices, so only the highest number is checked, at the end. */
    int64_t highest_vertex;
    struct scanner highest_vertex_line;
    bool has_curves;
};

static bool is_at_end(struct scanner *line)
{
    scanner_skip(line);
    return scanner_left(line) == 0;
}

/* Passes a backslash that continues the statement on the next line. */
static bool has_more(struct scanner *line)
{
    while (!is_at_end(line) && scanner_take(line, "\\")) {
    }
    return scanner_left(line) > 0;
}

static struct scanner next_statement(struct scanner *scanner)
{
    struct scanner statement = scanner_line(scanner), line = statement;
    /* A comment or a name may end in a backslash too, as a folder on Windows does. */
    bool may_go_on = scanner_left(&line) > 0 && strchr("vfl", *line.at);
    while (may_go_on && line.end > line.at && line.end[-1] == '\\') {
        line = scanner_line(scanner);
        statement.end = line.end;
    }
    return statement;
}

static bool read_numbers(struct scanner *line, const char *what, double numbers[MOST_NUMBERS],
                         int *count, struct error *error)
{
    for (*count = 0; *count < MOST_NUMBERS && (has_more(line) || *count < 3); ++*count)
        if (!mesh_number(line, what, &numbers[*count], error))
            return false;
    return true;
}

static bool append_floats(struct list *list, const double numbers[3], struct error *error)
{
    const float floats[3] = {(float)numbers[0], (float)numbers[1], (float)numbers[2]};
    return list_append(list, floats, sizeof floats, error);
}

/* Gives the vertices so far that have no colour a NaN, which becomes grey. */
static bool pad_colours(struct obj *obj, struct error *error)
{
    while (obj->colours.count < obj->positions.count)
        if (!append_floats(&obj->colours, (double[]){NAN, NAN, NAN}, error))
            return false;
    return true;
}

/* A fourth number alone is a weight, which matters only to curves. */
static bool read_vertex(struct obj *obj, struct scanner *line, struct error *error)
{
    double numbers[MOST_NUMBERS];
    int count;
    return read_numbers(line, "a vertex", numbers, &count, error) &&
           mesh_check_vertex_count((int64_t)obj->positions.count + 1, error) &&
           (count < 6 ||
            (pad_colours(obj, error) && append_floats(&obj->colours, numbers + 3, error))) &&
           list_append(&obj->positions, numbers, 3 * sizeof *numbers, error);
}

static bool read_normal(struct obj *obj, struct scanner *line, struct error *error)
{
    double numbers[MOST_NUMBERS];
    int count;
    return read_numbers(line, "a normal", numbers, &count, error) &&
           append_floats(&obj->normals, numbers, error);
}

/* Numbers count from 1, or back from the last of the `count` so far. Gives -1 for none. */
static int64_t resolve(int64_t number, size_t count)
{
    int64_t index = number < 0 ? (int64_t)count + number : number - 1;
    return index >= 0 && index < OBJ_NONE ? index : -1;
}

/* "V", "V/T", "V/T/N" or "V//N". */
static bool read_corner(struct obj *obj, struct scanner *line, uint32_t *vertex, uint32_t *normal,
                        struct error *error)
{
    char word[WORD_SIZE], *end;
    scanner_word(line, word);
    int64_t number = strtoll(word, &end, 10), index = resolve(number, obj->positions.count);
    if (end == word || (*end && *end != '/' && *end != '\\'))
        return FAIL(error, ERROR_BAD_FILE, "line %zu: expected a vertex's number, and found \"%s\"",
                    scanner_line_number(line), word);
    if (index < 0)
        return FAIL(error, ERROR_BAD_FILE,
                    "line %zu: there is no vertex %" PRId64
                    ". They count from 1, and %zu have come",
                    scanner_line_number(line), number, obj->positions.count);
    if (index > obj->highest_vertex) {
        obj->highest_vertex = index;
        obj->highest_vertex_line = *line;
    }
    const char *last = *end == '/' ? strchr(end + 1, '/') : NULL;
    *vertex = (uint32_t)index;
    *normal = (uint32_t)resolve(last ? strtoll(last + 1, NULL, 10) : 0, obj->normals.count);
    return true;
}

static bool read_face(struct obj *obj, struct scanner *line, struct error *error)
{
    uint32_t size = 0, vertex, normal;
    for (; has_more(line); size++)
        if (!read_corner(obj, line, &vertex, &normal, error) ||
            !list_append_index(&obj->mesh->corners, vertex, error) ||
            !list_append_index(&obj->corner_normals, normal, error))
            return false;
    return list_append_index(&obj->mesh->face_sizes, size, error) &&
           list_append_index(&obj->face_materials, obj->material, error);
}

static bool read_polyline(struct obj *obj, struct scanner *line, struct error *error)
{
    for (uint32_t previous = OBJ_NONE, vertex, normal; has_more(line); previous = vertex)
        if (!read_corner(obj, line, &vertex, &normal, error) ||
            (previous != OBJ_NONE && !(list_append_index(&obj->mesh->line_ends, previous, error) &&
                                       list_append_index(&obj->mesh->line_ends, vertex, error))))
            return false;
    return true;
}

/* Programs add statements of their own, so unknown ones are passed over. */
static bool read_statement(struct obj *obj, struct scanner line, struct error *error)
{
    char word[WORD_SIZE];
    line.has_comments = true;
    scanner_word(&line, word);
    if (strcmp(word, "v") == 0)
        return read_vertex(obj, &line, error);
    if (strcmp(word, "f") == 0)
        return read_face(obj, &line, error);
    if (strcmp(word, "vn") == 0)
        return read_normal(obj, &line, error);
    if (strcmp(word, "l") == 0)
        return read_polyline(obj, &line, error);
    line.has_comments = false; /* 3ds Max names materials "Material #25" */
    if (strcmp(word, "mtllib") == 0)
        obj_materials_load(&obj->materials, line, obj->path, obj->mesh);
    else if (strcmp(word, "usemtl") == 0)
        obj->material = obj_materials_find(&obj->materials, line);
    obj->has_curves |= strcmp(word, "surf") == 0 || strcmp(word, "curv") == 0;
    return true;
}

static bool add_positions(struct obj *obj, const struct blob *file, struct error *error)
{
    if (obj->positions.count == 0) {
        format_refuse(file, "usable OBJ", error);
        error_prefix(error, "there are no vertices");
        return false;
    }
    if (obj->highest_vertex >= (int64_t)obj->positions.count)
        return FAIL(error, ERROR_BAD_FILE,
                    "line %zu: it uses vertex %" PRId64 ", and the file has only %zu",
                    scanner_line_number(&obj->highest_vertex_line), obj->highest_vertex + 1,
                    obj->positions.count);
    return (obj->colours.count == 0 || pad_colours(obj, error)) &&
           list_to_array(&obj->positions, ELEMENT_F64, 3, &obj->mesh->positions, error);
}

/* How many of the rows are those of the table. */
static size_t count_inside(const struct list *rows, const struct list *table)
{
    size_t count = 0;
    for (size_t i = 0; i < rows->count; i++)
        count += ((const uint32_t *)rows->items)[i] < table->count;
    return count;
}

/* Those of the vertices, or else those of the faces' materials. */
static bool add_colours(struct obj *obj, struct error *error)
{
    const struct list *rows = &obj->face_materials;
    bool is_of_faces = obj->colours.count == 0;
    if (is_of_faces && count_inside(rows, &obj->materials.colours) == 0)
        return true;
    struct array colours = {0};
    bool ok = is_of_faces
                  ? list_to_array(&obj->materials.colours, ELEMENT_U8, 3, &colours, error) &&
                        mesh_gather(&colours, rows->items, rows->count, MESH_PLAIN_GREY, error)
                  : list_to_array(&obj->colours, ELEMENT_F32, 3, &colours, error) &&
                        mesh_colours_to_bytes(&colours, false, error);
    if (ok)
        mesh_add_attribute(obj->mesh, ATTRIBUTE_COLOUR, &colours, is_of_faces);
    array_release(&colours);
    return ok;
}

/* They are used only if every corner has one, or if there are no faces and one for each vertex. */
static bool add_normals(struct obj *obj, struct error *error)
{
    bool is_cloud = obj->corner_normals.count == 0;
    if (is_cloud ? (int64_t)obj->normals.count != obj->mesh->positions.axes[0].size
                 : count_inside(&obj->corner_normals, &obj->normals) < obj->corner_normals.count)
        return true;
    struct array normals;
    if (!list_to_array(&obj->normals, ELEMENT_F32, 3, &normals, error))
        return false;
    bool ok = true;
    if (mesh_has_directions(&normals)) {
        if (is_cloud)
            mesh_add_attribute(obj->mesh, ATTRIBUTE_NORMAL, &normals, false);
        else
            ok = mesh_add_corner_normals(obj->mesh, &normals, obj->corner_normals.items, error);
    }
    array_release(&normals);
    return ok;
}

bool obj_read_mesh(struct mesh_builder *mesh, const struct blob *file, const char *path,
                   struct error *error)
{
    struct obj obj = {.mesh = mesh, .path = path, .material = OBJ_NONE, .highest_vertex = -1};
    bool ok = true;
    for (struct scanner scanner = scanner_start(file); ok && scanner_left(&scanner) > 0;)
        ok = read_statement(&obj, next_statement(&scanner), error);
    ok = ok && add_positions(&obj, file, error) && add_colours(&obj, error) &&
         add_normals(&obj, error);
    if (obj.materials.has_textures)
        mesh_notice(mesh, "textures are not drawn");
    if (obj.has_curves)
        mesh_notice(mesh, "free-form curves and surfaces are not drawn: export them as polygons");
    list_release(&obj.positions);
    list_release(&obj.colours);
    list_release(&obj.normals);
    list_release(&obj.corner_normals);
    list_release(&obj.face_materials);
    obj_materials_release(&obj.materials);
    return ok;
}
