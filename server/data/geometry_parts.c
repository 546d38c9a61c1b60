#include "data/geometry_parts.h"

#include <string.h>

#include "base/memory.h"

#define ATTRIBUTE_PREFIX "vertex."

static void add_indices(struct parts *parts, const char *name, struct blob *indices, int columns)
{
    if (!indices)
        return;
    int64_t sizes[] = {(int64_t)(indices->size / sizeof(uint32_t)) / columns, columns};
    struct array array;
    struct error error;
    if (array_describe(&array, ELEMENT_U32, 2, sizes, &error) &&
        array_attach(&array, indices, 0, ARRAY_ON_HOST, &error))
        parts_add(parts, name, &array);
    array_release(&array);
}

struct parts geometry_parts(const struct geometry *geometry)
{
    struct parts parts = {0};
    parts_add(&parts, "positions", &geometry->positions);
    for (int i = 0; i < geometry->attribute_count; i++) {
        char name[sizeof parts.items->name];
        text_print(name, sizeof name, ATTRIBUTE_PREFIX "%s", geometry->attributes[i].name);
        parts_add(&parts, name, &geometry->attributes[i].values);
    }
    add_indices(&parts, "triangles", geometry->triangles, 3);
    add_indices(&parts, "faces", geometry->faces, 1);
    return parts;
}

static struct blob *copy_indices(const struct array *indices, int columns, struct error *error)
{
    if (indices->element != ELEMENT_U32 || indices->rank != 2 || indices->axes[1].size != columns ||
        indices->residence != ARRAY_ON_HOST) {
        error_set(error, ERROR_BAD_FILE, "a mesh's indices must be N x %d of uint32", columns);
        return NULL;
    }
    struct array copy = array_ref(indices);
    struct blob *blob = array_convert(&copy, ELEMENT_U32, error) ? blob_ref(copy.memory) : NULL;
    array_release(&copy);
    return blob;
}

static bool add_triangles(struct geometry *geometry, const struct parts *parts, struct error *error)
{
    const struct array *triangles = parts_find(parts, "triangles");
    const struct array *faces = parts_find(parts, "faces");
    if (!triangles)
        return true;
    geometry->triangles = copy_indices(triangles, 3, error);
    if (!geometry->triangles)
        return false;
    const uint32_t *corners = (const uint32_t *)geometry->triangles->data;
    for (int64_t i = 0; i < array_count(triangles); i++)
        if (corners[i] >= (uint32_t)geometry->count)
            return FAIL(error, ERROR_BAD_FILE, "a triangle names vertex %u, and there are %d",
                        corners[i], geometry->count);
    if (!faces)
        return true;
    if (array_count(faces) != triangles->axes[0].size)
        return FAIL(error, ERROR_BAD_FILE, "each triangle needs one face");
    geometry->faces = copy_indices(faces, 1, error);
    return geometry->faces != NULL;
}

struct geometry *geometry_assemble(const struct parts *parts, struct error *error)
{
    const struct array *positions = parts_find(parts, "positions");
    if (!positions) {
        error_set(error, ERROR_BAD_FILE, "the geometry has no positions");
        return NULL;
    }
    struct geometry *geometry = geometry_create(positions, NULL, error);
    bool ok = geometry && add_triangles(geometry, parts, error);
    for (int i = 0; ok && i < parts->count; i++) {
        const struct part *part = &parts->items[i];
        if (text_starts_with(part->name, ATTRIBUTE_PREFIX))
            ok = geometry_add_attribute(geometry, part->name + strlen(ATTRIBUTE_PREFIX),
                                        &part->array, error);
    }
    if (ok)
        return geometry;
    geometry_unref(geometry);
    return NULL;
}

struct geometry *geometry_with_parts(const struct geometry *geometry, const struct parts *parts)
{
    struct geometry *copy = NEW(struct geometry);
    *copy = (struct geometry){.version = geometry->version,
                              .count = geometry->count,
                              .positions = array_ref(&parts->items[0].array),
                              .attribute_count = geometry->attribute_count,
                              .triangles = blob_ref(geometry->triangles),
                              .faces = blob_ref(geometry->faces),
                              .references = 1};
    memcpy(copy->origin, geometry->origin, sizeof copy->origin);
    copy->attributes = memory_resize(NULL, copy->attribute_count + 1, sizeof *copy->attributes);
    for (int i = 0; i < copy->attribute_count; i++) {
        copy->attributes[i] = geometry->attributes[i];
        copy->attributes[i].values = array_ref(&parts->items[1 + i].array);
    }
    return copy;
}
