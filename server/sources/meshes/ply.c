/* PLY, as text or in either byte order: which property becomes what. */
#include <string.h>

#include "base/memory.h"
#include "sources/format.h"
#include "sources/meshes/ply_rows.h"
#include "sources/meshes/values.h"

/* The constant spherical harmonic, 1 / (2 sqrt(pi)). */
#define HARMONIC_0 0.28209479177387814

/* The arrays that the rows of vertices or of faces are read into. */
struct table {
    const struct ply_element *element;
    struct array colours, normals;
    struct array scalars[PLY_MOST_PROPERTIES]; /* by property */
    bool is_splat;
};

struct ply {
    struct mesh_builder *mesh;
    struct ply_header header;
    struct scanner scanner;
    struct table vertices, faces;
    struct list strips;
    struct ply_column columns[PLY_MOST_PROPERTIES]; /* of the element that is being read */
};

static bool has_three(const struct ply_element *element, enum ply_role first)
{
    return ply_find_role(element, first) && ply_find_role(element, first + 1) &&
           ply_find_role(element, first + 2);
}

/* The element has a property with that role. */
static struct ply_column *column_of(struct ply *ply, const struct ply_element *element,
                                    enum ply_role role)
{
    return &ply->columns[ply_find_role(element, role) - element->properties];
}

/* Makes an N x 3 array for the three properties from `first` on. */
static bool take_three(struct ply *ply, const struct ply_element *element, enum ply_role first,
                       enum element type, struct array *array, struct error *error)
{
    if (!array_create(array, type, 2, (int64_t[]){element->count, 3}, error))
        return false;
    size_t size = (size_t)element_bytes(type);
    for (size_t i = 0; i < 3; i++)
        *column_of(ply, element, first + i) = (struct ply_column){
            .first = array->memory->data + i * size, .stride = 3 * size, .element = type};
    return true;
}

/* Text may have more digits than the type that it declares. */
static bool are_three_binary(const struct ply *ply, const struct ply_element *element,
                             enum ply_role first, enum element type)
{
    for (enum ply_role role = first; role < first + 3; role++)
        if (ply_find_role(element, role)->type != type)
            return false;
    return !ply->header.is_text;
}

static bool take_colours(struct ply *ply, struct table *table, struct error *error)
{
    const struct ply_element *element = table->element;
    table->is_splat = has_three(element, PLY_SPLAT_RED);
    if (!has_three(element, PLY_RED))
        return !table->is_splat ||
               take_three(ply, element, PLY_SPLAT_RED, ELEMENT_F32, &table->colours, error);
    bool are_bytes = are_three_binary(ply, element, PLY_RED, ELEMENT_U8);
    return take_three(ply, element, PLY_RED, are_bytes ? ELEMENT_U8 : ELEMENT_F32, &table->colours,
                      error);
}

/* Keeps each number that has no other use. A splat's 45 further harmonics would more than double
 * its memory, and mean nothing one by one. */
static bool take_scalars(struct ply *ply, struct table *table, struct error *error)
{
    const struct ply_element *element = table->element;
    for (int i = 0; i < element->property_count; i++) {
        const struct ply_property *property = &element->properties[i];
        if (property->is_list || ply->columns[i].first ||
            (table->is_splat && text_starts_with(property->name, "f_rest_")))
            continue;
        enum element type = ply->header.is_text ? ELEMENT_F64 : property->type;
        if (!array_create(&table->scalars[i], type, 1, &element->count, error))
            return false;
        ply->columns[i] = (struct ply_column){.first = table->scalars[i].memory->data,
                                              .stride = (size_t)element_bytes(type),
                                              .element = type};
    }
    return true;
}

static bool plan_vertices(struct ply *ply, const struct ply_element *element, struct error *error)
{
    bool are_floats = are_three_binary(ply, element, PLY_X, ELEMENT_F32);
    return take_three(ply, element, PLY_X, are_floats ? ELEMENT_F32 : ELEMENT_F64,
                      &ply->mesh->positions, error) &&
           (!has_three(element, PLY_NX) ||
            take_three(ply, element, PLY_NX, ELEMENT_F32, &ply->vertices.normals, error)) &&
           take_colours(ply, &ply->vertices, error) && take_scalars(ply, &ply->vertices, error);
}

/* Says where each of the element's properties goes. */
static bool plan(struct ply *ply, const struct ply_element *element, struct error *error)
{
    struct mesh_builder *mesh = ply->mesh;
    memset(ply->columns, 0, sizeof ply->columns);
    bool has_corners = element->count > 0 && ply_find_role(element, PLY_CORNERS);
    if (element == ply->vertices.element)
        return plan_vertices(ply, element, error);
    if (has_corners && element == ply_find_element(&ply->header, "face")) {
        ply->faces.element = element;
        *column_of(ply, element, PLY_CORNERS) =
            (struct ply_column){.indices = &mesh->corners, .lengths = &mesh->face_sizes};
        return take_colours(ply, &ply->faces, error) && take_scalars(ply, &ply->faces, error);
    }
    if (has_corners && element == ply_find_element(&ply->header, "tristrips")) {
        column_of(ply, element, PLY_CORNERS)->indices = &ply->strips;
    } else if (ply_find_role(element, PLY_EDGE_START) && ply_find_role(element, PLY_EDGE_END)) {
        column_of(ply, element, PLY_EDGE_START)->indices = &mesh->line_ends;
        column_of(ply, element, PLY_EDGE_END)->indices = &mesh->line_ends;
    }
    return true;
}

/* Every second triangle of a strip is turned round, so that all face one way. */
static bool add_strips(struct ply *ply, struct error *error)
{
    const uint32_t *at = ply->strips.items;
    for (size_t i = 0, length = 0; i < ply->strips.count; i++) {
        length = at[i] == PLY_STRIP_END ? 0 : length + 1;
        size_t is_turned = length % 2 == 0;
        if (length >= 3 && !(list_append_index(&ply->mesh->corners, at[i - 2 + is_turned], error) &&
                             list_append_index(&ply->mesh->corners, at[i - 1 - is_turned], error) &&
                             list_append_index(&ply->mesh->corners, at[i], error) &&
                             list_append_index(&ply->mesh->face_sizes, 3, error)))
            return false;
    }
    return true;
}

static bool convert_colours(struct table *table, struct error *error)
{
    const struct ply_property *red = ply_find_role(table->element, PLY_RED);
    if (has_three(table->element, PLY_RED))
        return mesh_colours_to_bytes(&table->colours, element_is_integer(red->type), error);
    float *values = (float *)table->colours.memory->data;
    for (int64_t i = 0, count = array_count(&table->colours); i < count; i++)
        values[i] = mesh_colour_byte(0.5 + HARMONIC_0 * values[i]);
    return mesh_colours_to_bytes(&table->colours, true, error);
}

/* The names that drawing looks for are kept for what they mean there. */
static void name_scalar(const struct ply *ply, const struct table *table,
                        const struct ply_property *property, char name[NAME_SIZE])
{
    const char *own = property->name;
    bool is_taken = mesh_has_attribute(ply->mesh, own) || strcmp(own, ATTRIBUTE_COLOUR) == 0 ||
                    strcmp(own, ATTRIBUTE_NORMAL) == 0;
    if (is_taken)
        text_print(name, NAME_SIZE, "%s_%s", table->element->name, own);
    else
        text_print(name, NAME_SIZE, "%s", own);
}

/* Where both vertices and faces have colours, those of the vertices count. */
static bool add_table(struct ply *ply, struct table *table, struct error *error)
{
    bool is_of_faces = table == &ply->faces;
    if (table->colours.memory && !mesh_has_attribute(ply->mesh, ATTRIBUTE_COLOUR)) {
        if (!convert_colours(table, error))
            return false;
        mesh_add_attribute(ply->mesh, ATTRIBUTE_COLOUR, &table->colours, is_of_faces);
    }
    if (table->normals.memory && mesh_has_directions(&table->normals))
        mesh_add_attribute(ply->mesh, ATTRIBUTE_NORMAL, &table->normals, is_of_faces);
    for (int i = 0; table->element && i < table->element->property_count; i++) {
        const struct ply_property *property = &table->element->properties[i];
        if (!table->scalars[i].memory)
            continue;
        char name[NAME_SIZE];
        name_scalar(ply, table, property, name);
        mesh_add_attribute(ply->mesh, name, &table->scalars[i], is_of_faces);
        if (property->role == PLY_VALUE && !mesh_has_attribute(ply->mesh, ATTRIBUTE_VALUE))
            mesh_add_attribute(ply->mesh, ATTRIBUTE_VALUE, &table->scalars[i], is_of_faces);
    }
    return true;
}

static bool read_header(struct ply *ply, const struct blob *file, struct error *error)
{
    char signature[WORD_SIZE];
    ply->scanner = scanner_start(file);
    if (!scanner_word(&ply->scanner, signature) || strcasecmp(signature, "ply") != 0)
        return format_refuse(file, "PLY", error);
    if (!ply_header_read(&ply->header, &ply->scanner, error))
        return false;
    const struct ply_element *vertices = ply_find_element(&ply->header, "vertex");
    ply->vertices.element = vertices;
    if (vertices && has_three(vertices, PLY_X))
        return mesh_check_vertex_count(vertices->count, error);
    if (ply_find_element(&ply->header, "chunk"))
        return FAIL(error, ERROR_BAD_FILE,
                    "these are compressed Gaussian splats: export them as a plain PLY file");
    return FAIL(error, ERROR_BAD_FILE, "there is no vertex element with x, y and z");
}

static bool read_data(struct ply *ply, struct error *error)
{
    for (int i = 0; i < ply->header.element_count; i++) {
        const struct ply_element *element = &ply->header.elements[i];
        if (!plan(ply, element, error) ||
            !ply_read_rows(&ply->header, element, ply->columns, &ply->scanner, error))
            return false;
    }
    scanner_skip(&ply->scanner);
    if (ply->header.is_text && scanner_left(&ply->scanner) > 0)
        return FAIL(error, ERROR_BAD_FILE, "line %zu: there is more data than the header describes",
                    scanner_line_number(&ply->scanner));
    return true;
}

static void release_table(struct table *table)
{
    array_release(&table->colours);
    array_release(&table->normals);
    for (int i = 0; table->element && i < table->element->property_count; i++)
        array_release(&table->scalars[i]);
}

bool ply_read_mesh(struct mesh_builder *mesh, const struct blob *file, UNUSED const char *path,
                   struct error *error)
{
    struct ply *ply = NEW(struct ply);
    ply->mesh = mesh;
    bool ok = read_header(ply, file, error) && read_data(ply, error) && add_strips(ply, error) &&
              add_table(ply, &ply->vertices, error) && add_table(ply, &ply->faces, error);
    if (ply->vertices.is_splat)
        mesh_notice(mesh, "these are Gaussian splats, of which only the centres are drawn, as "
                          "coloured points");
    if (ply->header.names_texture)
        mesh_notice(mesh, "textures are not drawn");
    release_table(&ply->vertices);
    release_table(&ply->faces);
    list_release(&ply->strips);
    free(ply);
    return ok;
}
