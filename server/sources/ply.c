/* PLY meshes and point clouds, as text or in either byte order. */
#include <inttypes.h>

#include "base/file.h"
#include "base/memory.h"
#include "sources/format.h"
#include "sources/ply_header.h"
#include "sources/source.h"
#include "sources/vertices.h"

struct ply {
    struct ply_header header;
    struct scanner scanner;
    const struct ply_element *vertices, *faces;
    struct mesh *mesh;
    size_t triangle_count;
};

static bool read_number(struct ply *ply, enum element type, double *number, struct error *error)
{
    struct scanner *scanner = &ply->scanner;
    if (ply->header.is_text)
        return scanner_number(scanner, "a property", number, error);
    if (scanner_left(scanner) < (size_t)element_bytes(type))
        return FAIL(error, ERROR_BAD_FILE, "the file is truncated");
    *number = element_value(scanner->at, type, ply->header.is_swapped);
    scanner->at += element_bytes(type);
    return true;
}

/* Only counts it until the mesh has room. */
static void add_triangle(struct ply *ply, const uint32_t corners[3], uint32_t face)
{
    if (ply->mesh->triangles) {
        memcpy((uint32_t *)ply->mesh->triangles->data + 3 * ply->triangle_count, corners,
               3 * sizeof *corners);
        ((uint32_t *)ply->mesh->faces->data)[ply->triangle_count] = face;
    }
    ply->triangle_count++;
}

/* Passes a list. If it is a face's corners, cuts the polygon into a fan of triangles. */
static bool read_list(struct ply *ply, const struct ply_property *property, bool is_face,
                      uint32_t row, struct error *error)
{
    double length, index;
    if (!read_number(ply, property->length_type, &length, error))
        return false;
    if (!(length >= 0 && length <= (double)scanner_left(&ply->scanner)) || length != floor(length))
        return FAIL(error, ERROR_BAD_FILE, "a list of %g entries: the file is truncated or damaged",
                    length);
    uint32_t corners[3] = {0};
    for (size_t i = 0; i < (size_t)length; i++) {
        if (!read_number(ply, property->type, &index, error))
            return false;
        if (!is_face || property->role != PLY_CORNERS)
            continue;
        if (!(index >= 0 && index < (double)ply->vertices->count) || index != floor(index))
            return FAIL(error, ERROR_BAD_FILE, "it uses vertex %.15g, and there are 0 to %" PRId64,
                        index, ply->vertices->count - 1);
        corners[MIN(i, 2)] = (uint32_t)index;
        if (i >= 2) {
            add_triangle(ply, corners, row);
            corners[1] = corners[2];
        }
    }
    return true;
}

static bool read_row(struct ply *ply, const struct ply_element *element, int64_t row,
                     double values[PLY_ROLE_COUNT], struct error *error)
{
    for (int i = 0; i < element->property_count; i++) {
        const struct ply_property *property = &element->properties[i];
        if (property->is_list ? !read_list(ply, property, element == ply->faces, row, error)
                              : !read_number(ply, property->type, &values[property->role], error)) {
            error_prefix(error, "%s %" PRId64 " of %" PRId64, element->name, row, element->count);
            return false;
        }
    }
    return true;
}

static bool read_rows(struct ply *ply, const struct ply_element *element, struct error *error)
{
    double values[PLY_ROLE_COUNT];
    for (int64_t row = 0; row < element->count && element->property_count > 0; row++)
        if (!read_row(ply, element, row, values, error))
            return false;
    return true;
}

static bool has_three(const struct ply_element *element, enum ply_role first)
{
    return ply_find_role(element, first) && ply_find_role(element, first + 1) &&
           ply_find_role(element, first + 2);
}

/* What a colour's channel is at its brightest. */
static double find_white(const struct ply_element *vertices)
{
    enum element type = ply_find_role(vertices, PLY_RED)->type;
    return type == ELEMENT_F32 || type == ELEMENT_F64 ? 1 : type == ELEMENT_U16 ? 65535 : 255;
}

static uint32_t pack_colour(const double rgb[3], double white)
{
    uint32_t packed = 0xffu << 24;
    for (int c = 0; c < 3; c++)
        packed |= sample_quantize((float)(rgb[c] / white), 255) << 8 * c;
    return packed;
}

static bool read_vertices(struct ply *ply, struct error *error)
{
    const struct ply_element *element = ply->vertices;
    struct mesh *mesh = ply->mesh;
    struct vertex_writer writer;
    if (!vertices_start(&writer, &mesh->vertices, element->count, error))
        return false;
    if (has_three(element, PLY_NX)) {
        mesh->normals = blob_create(element->count * 3 * sizeof(float), error);
        if (!mesh->normals)
            return false;
    }
    bool has_colour = has_three(element, PLY_RED);
    mesh->meaning.vertex_count = element->count;
    mesh->meaning.vertex_colour = has_colour                          ? VERTEX_RGBA8
                                  : ply_find_role(element, PLY_VALUE) ? VERTEX_VALUE
                                                                      : VERTEX_PLAIN;
    double white = has_colour ? find_white(element) : 1, values[PLY_ROLE_COUNT] = {0};
    for (int64_t row = 0; row < element->count; row++) {
        if (!read_row(ply, element, row, values, error))
            return false;
        vertices_add(&writer, &values[PLY_X],
                     has_colour ? pack_colour(&values[PLY_RED], white)
                                : float_bits((float)values[PLY_VALUE]));
        for (int axis = 0; mesh->normals && axis < 3; axis++)
            ((float *)mesh->normals->data)[3 * row + axis] = (float)values[PLY_NX + axis];
    }
    return true;
}

/* Reads them twice: to count the triangles, then to keep them. */
static bool read_faces(struct ply *ply, struct error *error)
{
    struct scanner start = ply->scanner;
    if (!read_rows(ply, ply->faces, error))
        return false;
    if (ply->triangle_count == 0)
        return true;
    struct mesh *mesh = ply->mesh;
    size_t size = ply->triangle_count * sizeof(uint32_t);
    mesh->faces = blob_create(size, error);
    mesh->triangles = mesh->faces ? blob_create(3 * size, error) : NULL;
    ply->scanner = start;
    ply->triangle_count = 0;
    return mesh->triangles && read_rows(ply, ply->faces, error);
}

static bool read_mesh(struct ply *ply, const struct blob *file, struct error *error)
{
    char signature[WORD_SIZE];
    ply->scanner = scanner_start(file);
    if (!scanner_word(&ply->scanner, signature) || strcasecmp(signature, "ply") != 0)
        return format_refuse(file, "PLY", error);
    if (!ply_header_read(&ply->header, &ply->scanner, error))
        return false;
    ply->vertices = ply_find_element(&ply->header, "vertex");
    ply->faces = ply_find_element(&ply->header, "face");
    if (!ply->vertices || !has_three(ply->vertices, PLY_X))
        return FAIL(error, ERROR_BAD_FILE, "there is no vertex element with x, y and z");
    for (int i = 0; i < ply->header.element_count; i++) {
        const struct ply_element *element = &ply->header.elements[i];
        bool ok = element == ply->vertices ? read_vertices(ply, error)
                  : element == ply->faces  ? read_faces(ply, error)
                                           : read_rows(ply, element, error);
        if (!ok)
            return false;
    }
    scanner_skip(&ply->scanner);
    if (ply->header.is_text && scanner_left(&ply->scanner) > 0)
        return FAIL(error, ERROR_BAD_FILE, "line %zu: there is more data than the header describes",
                    scanner_line_number(&ply->scanner));
    return true;
}

bool source_decode_mesh(const struct blob *file, struct mesh *mesh, struct error *error)
{
    *mesh = (struct mesh){0};
    struct ply *ply = NEW(struct ply);
    ply->mesh = mesh;
    bool ok = read_mesh(ply, file, error);
    free(ply);
    if (!ok)
        mesh_release(mesh);
    return ok;
}

bool source_read_mesh(const char *path, struct mesh *mesh, struct error *error)
{
    *mesh = (struct mesh){0};
    struct blob *file = file_read(path, SOURCE_FILE_LIMIT, error);
    if (!file)
        return false;
    bool ok = source_decode_mesh(file, mesh, error);
    blob_unref(file);
    if (!ok)
        error_prefix(error, "%s", path);
    return ok;
}
