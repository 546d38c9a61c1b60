#include "sources/meshes/mesh_builder.h"

#include <inttypes.h>
#include <string.h>

#include "base/memory.h"
#include "sources/meshes/polygon.h"

bool mesh_check_vertex_count(int64_t count, struct error *error)
{
    if (count == 0)
        return FAIL(error, ERROR_BAD_FILE, "there are no vertices");
    return count <= GEOMETRY_MAX_VERTICES ||
           FAIL(error, ERROR_LIMIT, "%" PRId64 " vertices are past the limit of %d", count,
                GEOMETRY_MAX_VERTICES);
}

void mesh_notice(struct mesh_builder *mesh, const char *format, ...)
{
    char earlier[sizeof mesh->notice], text[sizeof mesh->notice];
    va_list arguments;
    va_start(arguments, format);
    text_vprint(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(earlier, mesh->notice, sizeof earlier);
    text_print(mesh->notice, sizeof mesh->notice, "%s%s%s", earlier, *earlier ? "; " : "", text);
}

bool mesh_has_attribute(const struct mesh_builder *mesh, const char *name)
{
    for (int i = 0; i < mesh->attribute_count; i++)
        if (strcmp(mesh->attributes[i].name, name) == 0)
            return true;
    return false;
}

void mesh_add_attribute(struct mesh_builder *mesh, const char *name, const struct array *values,
                        bool is_of_faces)
{
    struct attribute attribute = {.is_of_faces = is_of_faces, .values = array_ref(values)};
    char stem[NAME_SIZE];
    name_from_text(stem, name, strlen(name));
    memcpy(attribute.name, stem, sizeof stem);
    if (mesh_has_attribute(mesh, stem))
        for (int number = mesh->attribute_count + 1; mesh_has_attribute(mesh, attribute.name);)
            name_with_number(attribute.name, stem, number++);
    mesh->attributes = memory_resize(mesh->attributes, mesh->attribute_count + 1, sizeof attribute);
    mesh->attributes[mesh->attribute_count++] = attribute;
}

bool mesh_gather(struct array *array, const uint32_t *rows, size_t count, uint8_t absent,
                 struct error *error)
{
    struct array gathered;
    if (!array_create(&gathered, array->element, array->rank,
                      (int64_t[]){(int64_t)count, array->axes[1].size}, error))
        return false;
    size_t size = array_bytes(&gathered) / count;
    for (size_t i = 0; i < count; i++)
        if (rows[i] < array->axes[0].size)
            memcpy(gathered.memory->data + i * size, array->data + rows[i] * size, size);
        else
            memset(gathered.memory->data + i * size, absent, size);
    array_release(array);
    *array = gathered;
    return true;
}

static size_t count_triangles(const struct mesh_builder *mesh)
{
    const uint32_t *sizes = mesh->face_sizes.items;
    size_t count = 0;
    for (size_t face = 0; face < mesh->face_sizes.count; face++)
        count += MAX(sizes[face], 2) - 2;
    return count;
}

static bool cut_faces(struct mesh_builder *mesh, uint32_t *triangles, uint32_t *face_numbers,
                      struct error *error)
{
    const uint32_t *sizes = mesh->face_sizes.items, *corners = mesh->corners.items;
    struct polygon_cutter cutter = polygon_cutter_start(&mesh->positions);
    bool ok = true;
    for (size_t face = 0; ok && face < mesh->face_sizes.count; face++) {
        ok = sizes[face] < 3 || polygon_cut(&cutter, corners, sizes[face], triangles, error);
        for (uint32_t corner = 2; corner < sizes[face]; corner++, triangles += 3)
            *face_numbers++ = (uint32_t)face;
        corners += sizes[face];
    }
    polygon_cutter_release(&cutter);
    return ok;
}

static bool add_triangles(struct mesh_builder *mesh, size_t count, struct geometry *geometry,
                          struct error *error)
{
    struct array corners = {0}, numbers = {0};
    const int64_t sizes[] = {(int64_t)count, 3};
    bool ok = array_create(&corners, ELEMENT_U32, 2, sizes, error) &&
              array_create(&numbers, ELEMENT_U32, 1, sizes, error) &&
              cut_faces(mesh, (uint32_t *)corners.memory->data, (uint32_t *)numbers.memory->data,
                        error) &&
              geometry_set_corners(geometry, &corners, error) &&
              geometry_set_face_numbers(geometry, &numbers, error);
    array_release(&corners);
    array_release(&numbers);
    if (mesh->line_ends.count > 0)
        mesh_notice(mesh, "only its faces are drawn, and not its lines");
    return ok;
}

static bool add_segments(struct mesh_builder *mesh, struct geometry *geometry, struct error *error)
{
    struct array ends = {0};
    mesh->line_ends.count /= 2; /* from here on, an item is a pair */
    bool ok = list_to_array(&mesh->line_ends, ELEMENT_U32, 2, &ends, error) &&
              geometry_set_corners(geometry, &ends, error);
    array_release(&ends);
    return ok;
}

/* Each triangle takes the values of the face that it was cut from. */
static bool add_attribute(struct geometry *geometry, struct attribute *attribute,
                          struct error *error)
{
    if (!attribute->is_of_faces)
        return geometry_add_attribute(geometry, attribute->name, &attribute->values, error);
    if (geometry->corner_count != 3)
        return true;
    uint8_t absent = strcmp(attribute->name, ATTRIBUTE_COLOUR) == 0 ? MESH_PLAIN_GREY : 0;
    return mesh_gather(&attribute->values, (const uint32_t *)geometry->face_numbers.data,
                       (size_t)geometry->face_count, absent, error) &&
           geometry_add_face_attribute(geometry, attribute->name, &attribute->values, error);
}

struct geometry *mesh_finish(struct mesh_builder *mesh, struct error *error)
{
    struct geometry *geometry = geometry_create(&mesh->positions, NULL, error);
    size_t triangle_count = count_triangles(mesh);
    bool ok = geometry && (triangle_count > 0
                               ? add_triangles(mesh, triangle_count, geometry, error)
                               : mesh->line_ends.count == 0 || add_segments(mesh, geometry, error));
    for (int i = 0; ok && i < MIN(mesh->attribute_count, GEOMETRY_MAX_ATTRIBUTES); i++)
        ok = add_attribute(geometry, &mesh->attributes[i], error);
    if (mesh->attribute_count > GEOMETRY_MAX_ATTRIBUTES)
        mesh_notice(mesh, "only the first %d of its properties are kept", GEOMETRY_MAX_ATTRIBUTES);
    if (ok)
        return geometry;
    geometry_unref(geometry);
    return NULL;
}

void mesh_release(struct mesh_builder *mesh)
{
    array_release(&mesh->positions);
    for (int i = 0; i < mesh->attribute_count; i++)
        array_release(&mesh->attributes[i].values);
    free(mesh->attributes);
    list_release(&mesh->corners);
    list_release(&mesh->face_sizes);
    list_release(&mesh->line_ends);
}
