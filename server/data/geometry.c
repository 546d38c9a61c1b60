#include "data/geometry.h"

#include <inttypes.h>
#include <string.h>

#include "base/memory.h"
#include "kernels/vertex_array.h"

static bool is_real_and_resident(const struct array *array)
{
    return !element_is_complex(array->element) && array->residence != ARRAY_UNREAD;
}

static int64_t components_of(const struct array *values)
{
    return values->rank == 2 ? values->axes[1].size : 1;
}

struct vertex_array geometry_view(const struct array *values)
{
    return (struct vertex_array){values->data, values->axes[0].stride,
                                 values->rank == 2 ? values->axes[1].stride : 0, values->element,
                                 values->is_swapped};
}

static bool check_positions(const struct array *positions, struct error *error)
{
    if (positions->rank != 2 || components_of(positions) != 3 || !is_real_and_resident(positions))
        return FAIL(error, ERROR_BAD_REQUEST, "points are N x 3 real numbers");
    return positions->axes[0].size <= GEOMETRY_MAX_VERTICES ||
           FAIL(error, ERROR_LIMIT, "%" PRId64 " vertices are past the limit of %d",
                positions->axes[0].size, GEOMETRY_MAX_VERTICES);
}

struct geometry *geometry_create(const struct array *positions, const struct array *colours,
                                 struct error *error)
{
    static atomic_uint_fast64_t last_version;
    if (!check_positions(positions, error))
        return NULL;
    struct geometry *geometry = NEW(struct geometry);
    *geometry = (struct geometry){.version = ++last_version,
                                  .count = (int)positions->axes[0].size,
                                  .positions = array_ref(positions),
                                  .references = 1};
    if (!colours || geometry_add_colours(geometry, colours, error))
        return geometry;
    geometry_unref(geometry);
    return NULL;
}

static bool holds_indices(const struct array *array)
{
    return array->element <= ELEMENT_I64 && array->residence != ARRAY_UNREAD;
}

bool geometry_set_corners(struct geometry *geometry, const struct array *corners,
                          struct error *error)
{
    int64_t count = corners->axes[0].size, each = components_of(corners);
    if (corners->rank != 2 || (each != 2 && each != 3) || !holds_indices(corners))
        return FAIL(error, ERROR_BAD_REQUEST, "faces are M x 3 integers");
    if (count > GEOMETRY_MAX_FACES)
        return FAIL(error, ERROR_LIMIT, "%" PRId64 " faces are past the limit of %d", count,
                    GEOMETRY_MAX_FACES);
    array_release(&geometry->corners);
    geometry->corners = array_ref(corners);
    geometry->face_count = (int)count;
    geometry->corner_count = (int)each;
    return true;
}

bool geometry_pair_vertices(struct geometry *geometry, struct error *error)
{
    if (geometry->count % 2)
        return FAIL(error, ERROR_BAD_REQUEST, "lines are N x 2 x 3 real numbers");
    geometry->face_count = geometry->count / 2;
    geometry->corner_count = 2;
    return true;
}

void geometry_join_grid(struct geometry *geometry, int width)
{
    geometry->grid_width = width;
    geometry->face_count = 2 * (width - 1) * (geometry->count / width - 1);
    geometry->corner_count = 3;
}

bool geometry_set_face_numbers(struct geometry *geometry, const struct array *numbers,
                               struct error *error)
{
    if (numbers->rank < 1 || numbers->rank > 2 || components_of(numbers) != 1 ||
        numbers->axes[0].size != geometry->face_count || !holds_indices(numbers))
        return FAIL(error, ERROR_BAD_REQUEST, "each triangle needs one face number");
    array_release(&geometry->face_numbers);
    geometry->face_numbers = array_ref(numbers);
    return true;
}

/* Drawing reads these by their meaning, so it must find as many components as it expects. */
static bool check_components(const char *name, int64_t components, struct error *error)
{
    bool suits = strcmp(name, ATTRIBUTE_COLOUR) == 0   ? components == 3 || components == 4
                 : strcmp(name, ATTRIBUTE_NORMAL) == 0 ? components == 3
                 : strcmp(name, ATTRIBUTE_VALUE) == 0  ? components == 1
                                                       : true;
    return suits || FAIL(error, ERROR_BAD_REQUEST, "a %s cannot have %" PRId64 " components", name,
                         components);
}

static bool add(struct geometry *geometry, const char *name, bool is_of_faces,
                const struct array *values, struct error *error)
{
    int rows = is_of_faces ? geometry->face_count : geometry->count;
    if (values->rank < 1 || values->rank > 2 || values->axes[0].size != rows ||
        !is_real_and_resident(values))
        return FAIL(error, ERROR_BAD_REQUEST, "each of the %d %s needs one %s, of real numbers",
                    rows, is_of_faces ? "faces" : "points", name);
    if (geometry->attribute_count == GEOMETRY_MAX_ATTRIBUTES)
        return FAIL(error, ERROR_LIMIT, "geometry has at most %d properties",
                    GEOMETRY_MAX_ATTRIBUTES);
    if (!check_components(name, components_of(values), error))
        return false;
    geometry->attributes = memory_resize(geometry->attributes, geometry->attribute_count + 1,
                                         sizeof *geometry->attributes);
    struct attribute *attribute = &geometry->attributes[geometry->attribute_count++];
    *attribute = (struct attribute){.is_of_faces = is_of_faces, .values = array_ref(values)};
    text_print(attribute->name, sizeof attribute->name, "%s", name);
    return true;
}

bool geometry_add_attribute(struct geometry *geometry, const char *name, const struct array *values,
                            struct error *error)
{
    return add(geometry, name, false, values, error);
}

bool geometry_add_face_attribute(struct geometry *geometry, const char *name,
                                 const struct array *values, struct error *error)
{
    return add(geometry, name, true, values, error);
}

bool geometry_add_colours(struct geometry *geometry, const struct array *colours,
                          struct error *error)
{
    int64_t components = components_of(colours), rows = colours->axes[0].size;
    if (components == 2 || components > 4)
        return FAIL(error, ERROR_BAD_REQUEST, "points take N values, or N x 3 or N x 4 colours");
    return add(geometry, components == 1 ? ATTRIBUTE_VALUE : ATTRIBUTE_COLOUR,
               rows != geometry->count && rows == geometry->face_count, colours, error);
}

const struct array *geometry_attribute(const struct geometry *geometry, const char *name)
{
    for (int i = 0; i < geometry->attribute_count; i++)
        if (strcmp(geometry->attributes[i].name, name) == 0)
            return &geometry->attributes[i].values;
    return NULL;
}

struct geometry *geometry_ref(struct geometry *geometry)
{
    if (geometry)
        atomic_fetch_add(&geometry->references, 1);
    return geometry;
}

void geometry_unref(struct geometry *geometry)
{
    if (!geometry || atomic_fetch_sub(&geometry->references, 1) > 1)
        return;
    array_release(&geometry->positions);
    array_release(&geometry->corners);
    array_release(&geometry->face_numbers);
    for (int i = 0; i < geometry->attribute_count; i++)
        array_release(&geometry->attributes[i].values);
    free(geometry->attributes);
    free(geometry);
}
