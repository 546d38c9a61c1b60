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

bool geometry_suits(const struct array *array)
{
    bool is_float = array->element >= ELEMENT_F16 && array->element <= ELEMENT_F64;
    return is_float && array->rank == 2 && array->axes[0].size > 4 && array->axes[1].size == 3;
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

static bool add_colours(struct geometry *geometry, const struct array *colours, struct error *error)
{
    int64_t components = components_of(colours);
    if (components == 2 || components > 4)
        return FAIL(error, ERROR_BAD_REQUEST, "points take N values, or N x 3 or N x 4 colours");
    return geometry_add_attribute(geometry, components == 1 ? ATTRIBUTE_VALUE : ATTRIBUTE_COLOUR,
                                  colours, error);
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
    struct vertex_array view = geometry_view(positions);
    if (positions->residence == ARRAY_ON_HOST)
        vertex_array_origin(&view, geometry->count, geometry->origin);
    if (!colours || add_colours(geometry, colours, error))
        return geometry;
    geometry_unref(geometry);
    return NULL;
}

bool geometry_add_attribute(struct geometry *geometry, const char *name, const struct array *values,
                            struct error *error)
{
    if (values->rank < 1 || values->rank > 2 || values->axes[0].size != geometry->count ||
        !is_real_and_resident(values))
        return FAIL(error, ERROR_BAD_REQUEST, "each of the %d points needs one %s, of real numbers",
                    geometry->count, name);
    if (values->residence != geometry->positions.residence)
        return FAIL(error, ERROR_BAD_REQUEST,
                    "the points and their %s must both be on the GPU, or both on the host", name);
    geometry->attributes = memory_resize(geometry->attributes, geometry->attribute_count + 1,
                                         sizeof *geometry->attributes);
    struct attribute *attribute = &geometry->attributes[geometry->attribute_count++];
    text_print(attribute->name, sizeof attribute->name, "%s", name);
    attribute->values = array_ref(values);
    return true;
}

const struct array *geometry_attribute(const struct geometry *geometry, const char *name)
{
    for (int i = 0; i < geometry->attribute_count; i++)
        if (strcmp(geometry->attributes[i].name, name) == 0)
            return &geometry->attributes[i].values;
    return NULL;
}

size_t geometry_triangle_count(const struct geometry *geometry)
{
    return geometry->triangles ? geometry->triangles->size / (3 * sizeof(uint32_t)) : 0;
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
    for (int i = 0; i < geometry->attribute_count; i++)
        array_release(&geometry->attributes[i].values);
    free(geometry->attributes);
    blob_unref(geometry->triangles);
    blob_unref(geometry->faces);
    free(geometry);
}
