#include "sources/ply.h"

#include <inttypes.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"
#include "data/normals.h"
#include "kernels/plane.h"
#include "sources/format.h"
#include "sources/ply_header.h"

struct ply {
    struct ply_header header;
    struct scanner scanner;
    const struct ply_element *vertices, *faces;
    /* What becomes the geometry. `colours` holds values where the file has no colours. */
    struct array positions, colours, normals;
    struct blob *triangles, *face_numbers;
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

/* Only counts it until there is room. */
static void add_triangle(struct ply *ply, const uint32_t corners[3], uint32_t face)
{
    if (ply->triangles) {
        memcpy((uint32_t *)ply->triangles->data + 3 * ply->triangle_count, corners,
               3 * sizeof *corners);
        ((uint32_t *)ply->face_numbers->data)[ply->triangle_count] = face;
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

/* Text may have more digits than the type that it declares. */
static enum element choose_position_type(const struct ply *ply)
{
    for (enum ply_role role = PLY_X; role <= PLY_Z; role++)
        if (ply->header.is_text || ply_find_role(ply->vertices, role)->type != ELEMENT_F32)
            return ELEMENT_F64;
    return ELEMENT_F32;
}

static bool create_arrays(struct ply *ply, struct error *error)
{
    const struct ply_element *vertices = ply->vertices;
    const int64_t sizes[] = {vertices->count, 3};
    if (vertices->count == 0)
        return FAIL(error, ERROR_BAD_FILE, "there are no vertices");
    if (vertices->count > GEOMETRY_MAX_VERTICES)
        return FAIL(error, ERROR_LIMIT, "%" PRId64 " vertices are past the limit of %d",
                    vertices->count, GEOMETRY_MAX_VERTICES);
    if (!array_create(&ply->positions, choose_position_type(ply), 2, sizes, error) ||
        (has_three(vertices, PLY_NX) && !array_create(&ply->normals, ELEMENT_F32, 2, sizes, error)))
        return false;
    if (has_three(vertices, PLY_RED))
        return array_create(&ply->colours, ELEMENT_U8, 2, sizes, error);
    return !ply_find_role(vertices, PLY_VALUE) ||
           array_create(&ply->colours, ELEMENT_F32, 1, sizes, error);
}

/* Does nothing to an array that was not created. Bytes hold shares of 255. */
static void store_row(const struct array *array, int64_t row, const double *numbers)
{
    if (!array->memory)
        return;
    void *to = array->memory->data + row * array->axes[0].stride;
    for (int i = 0; i < (array->rank == 2 ? 3 : 1); i++)
        if (array->element == ELEMENT_F64)
            ((double *)to)[i] = numbers[i];
        else if (array->element == ELEMENT_F32)
            ((float *)to)[i] = (float)numbers[i];
        else
            ((uint8_t *)to)[i] = (uint8_t)sample_quantize((float)numbers[i], 255);
}

static bool read_vertices(struct ply *ply, struct error *error)
{
    const struct ply_element *element = ply->vertices;
    if (!create_arrays(ply, error))
        return false;
    bool has_colour = has_three(element, PLY_RED);
    double white = has_colour ? find_white(element) : 1, values[PLY_ROLE_COUNT] = {0};
    for (int64_t row = 0; row < element->count; row++) {
        if (!read_row(ply, element, row, values, error))
            return false;
        for (int role = PLY_RED; has_colour && role <= PLY_BLUE; role++)
            values[role] /= white;
        store_row(&ply->positions, row, &values[PLY_X]);
        store_row(&ply->colours, row, &values[has_colour ? PLY_RED : PLY_VALUE]);
        store_row(&ply->normals, row, &values[PLY_NX]);
    }
    if (ply->normals.memory)
        normals_normalise(&ply->normals);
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
    size_t size = ply->triangle_count * sizeof(uint32_t);
    ply->face_numbers = blob_create(size, error);
    ply->triangles = ply->face_numbers ? blob_create(3 * size, error) : NULL;
    ply->scanner = start;
    ply->triangle_count = 0;
    return ply->triangles && read_rows(ply, ply->faces, error);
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

static struct geometry *assemble(const struct ply *ply, struct error *error)
{
    struct geometry *geometry =
        geometry_create(&ply->positions, ply->colours.memory ? &ply->colours : NULL, error);
    if (!geometry)
        return NULL;
    geometry->triangles = blob_ref(ply->triangles);
    geometry->faces = blob_ref(ply->face_numbers);
    if (!ply->normals.memory ||
        geometry_add_attribute(geometry, ATTRIBUTE_NORMAL, &ply->normals, error))
        return geometry;
    geometry_unref(geometry);
    return NULL;
}

struct geometry *ply_decode(const struct blob *file, struct error *error)
{
    struct ply *ply = NEW(struct ply);
    struct geometry *geometry = read_mesh(ply, file, error) ? assemble(ply, error) : NULL;
    array_release(&ply->positions);
    array_release(&ply->colours);
    array_release(&ply->normals);
    blob_unref(ply->triangles);
    blob_unref(ply->face_numbers);
    free(ply);
    return geometry;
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
