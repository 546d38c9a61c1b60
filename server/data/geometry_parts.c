#include "data/geometry_parts.h"

#include <string.h>

#include "base/memory.h"

#define OF_VERTICES "vertex."
#define OF_FACES "face."

struct parts geometry_parts(const struct geometry *geometry)
{
    struct parts parts = {0};
    parts_add(&parts, "positions", &geometry->positions);
    for (int i = 0; i < geometry->attribute_count; i++) {
        const struct attribute *attribute = &geometry->attributes[i];
        char name[sizeof parts.items->name];
        text_print(name, sizeof name, "%s%s", attribute->is_of_faces ? OF_FACES : OF_VERTICES,
                   attribute->name);
        parts_add(&parts, name, &attribute->values);
    }
    if (geometry->corners.memory)
        parts_add(&parts, "corners", &geometry->corners);
    if (geometry->face_numbers.memory)
        parts_add(&parts, "face_numbers", &geometry->face_numbers);
    return parts;
}

static bool add_faces(struct geometry *geometry, enum item_role role, const struct parts *parts,
                      struct error *error)
{
    const struct array *corners = parts_find(parts, "corners");
    const struct array *numbers = parts_find(parts, "face_numbers");
    if (!corners && role == ITEM_LINES)
        return geometry_pair_vertices(geometry, error);
    return (!corners || geometry_set_corners(geometry, corners, error)) &&
           (!numbers || geometry_set_face_numbers(geometry, numbers, error));
}

static bool add_attribute(struct geometry *geometry, const struct part *part, struct error *error)
{
    if (text_starts_with(part->name, OF_VERTICES))
        return geometry_add_attribute(geometry, part->name + strlen(OF_VERTICES), &part->array,
                                      error);
    return !text_starts_with(part->name, OF_FACES) ||
           geometry_add_face_attribute(geometry, part->name + strlen(OF_FACES), &part->array,
                                       error);
}

struct geometry *geometry_from_parts(const struct parts *parts, enum item_role role,
                                     struct error *error)
{
    const struct array *positions = parts_find(parts, "positions");
    if (!positions) {
        error_set(error, ERROR_BAD_FILE, "the geometry has no positions");
        return NULL;
    }
    struct geometry *geometry = geometry_create(positions, NULL, error);
    bool ok = geometry && add_faces(geometry, role, parts, error);
    for (int i = 0; ok && i < parts->count; i++)
        ok = add_attribute(geometry, &parts->items[i], error);
    if (ok)
        return geometry;
    geometry_unref(geometry);
    return NULL;
}

struct geometry *geometry_with_parts(const struct geometry *geometry, const struct parts *parts)
{
    const struct part *next = parts->items;
    struct geometry *copy = NEW(struct geometry);
    *copy = (struct geometry){.version = geometry->version,
                              .count = geometry->count,
                              .positions = array_ref(&next++->array),
                              .face_count = geometry->face_count,
                              .corner_count = geometry->corner_count,
                              .attribute_count = geometry->attribute_count,
                              .grid_width = geometry->grid_width,
                              .references = 1};
    copy->attributes = memory_resize(NULL, copy->attribute_count + 1, sizeof *copy->attributes);
    for (int i = 0; i < copy->attribute_count; i++) {
        copy->attributes[i] = geometry->attributes[i];
        copy->attributes[i].values = array_ref(&next++->array);
    }
    if (geometry->corners.memory)
        copy->corners = array_ref(&next++->array);
    if (geometry->face_numbers.memory)
        copy->face_numbers = array_ref(&next->array);
    return copy;
}
