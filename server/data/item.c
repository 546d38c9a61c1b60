#include "data/item.h"

#include <string.h>

#include "base/memory.h"
#include "data/geometry_parts.h"

static const char *const role_names[ITEM_ROLE_COUNT] = {
    [ITEM_PICTURE] = "picture", [ITEM_DEPTH] = "depth", [ITEM_LABELS] = "labels",
    [ITEM_BOXES] = "boxes",     [ITEM_MARKS] = "marks", [ITEM_POINTS] = "points",
    [ITEM_MESH] = "mesh",       [ITEM_LINES] = "lines", [ITEM_VOLUME] = "volume",
};

const char *item_role_name(enum item_role role)
{
    return role_names[role];
}

bool item_role_from_name(const char *name, enum item_role *role)
{
    for (*role = 0; *role < ITEM_ROLE_COUNT; ++*role)
        if (strcmp(name, role_names[*role]) == 0)
            return true;
    return false;
}

bool item_role_is_layer(enum item_role role)
{
    return role >= ITEM_POINTS;
}

bool item_role_has_geometry(enum item_role role)
{
    return item_role_is_layer(role) && role != ITEM_VOLUME;
}

static struct item *create(const char *name, enum item_role role)
{
    static atomic_uint_fast64_t last_version;
    struct item *item = NEW(struct item);
    *item = (struct item){.role = role, .version = ++last_version, .references = 1};
    text_print(item->name, sizeof item->name, "%s", name);
    return item;
}

struct item *item_from_array(const char *name, enum item_role role, struct array *array)
{
    struct item *item = create(name, role);
    item->array = NEW(struct array);
    *item->array = *array;
    *array = (struct array){0};
    return item;
}

struct item *item_from_geometry(const char *name, enum item_role role, struct geometry *geometry)
{
    struct item *item = create(name, role);
    item->geometry = geometry;
    return item;
}

struct item *item_ref(const struct item *item)
{
    struct item *shared = (struct item *)item; /* the count is no part of its value */
    if (shared)
        shared->references++;
    return shared;
}

void item_unref(struct item *item)
{
    if (!item || --item->references > 0)
        return;
    if (item->array)
        array_release(item->array);
    free(item->array);
    geometry_unref(item->geometry);
    json_decref(item->info);
    free(item);
}

void parts_add(struct parts *parts, const char *name, const struct array *array)
{
    parts->items = memory_resize(parts->items, parts->count + 1, sizeof *parts->items);
    struct part *part = &parts->items[parts->count++];
    text_print(part->name, sizeof part->name, "%s", name);
    part->array = array_ref(array);
}

const struct array *parts_find(const struct parts *parts, const char *name)
{
    for (int i = 0; i < parts->count; i++)
        if (strcmp(parts->items[i].name, name) == 0)
            return &parts->items[i].array;
    return NULL;
}

void parts_release(struct parts *parts)
{
    for (int i = 0; i < parts->count; i++)
        array_release(&parts->items[i].array);
    free(parts->items);
    *parts = (struct parts){0};
}

struct parts item_parts(const struct item *item)
{
    if (item->geometry)
        return geometry_parts(item->geometry);
    struct parts parts = {0};
    parts_add(&parts, "values", item->array);
    return parts;
}

struct item *item_assemble(const char *name, enum item_role role, const struct parts *parts,
                           struct error *error)
{
    if (item_role_has_geometry(role)) {
        struct geometry *geometry = geometry_from_parts(parts, role, error);
        return geometry ? item_from_geometry(name, role, geometry) : NULL;
    }
    const struct array *values = parts_find(parts, "values");
    if (!values) {
        error_set(error, ERROR_BAD_FILE, "%s has no values", name);
        return NULL;
    }
    struct array array = array_ref(values);
    return item_from_array(name, role, &array);
}

struct item *item_with_parts(const struct item *item, const struct parts *parts)
{
    struct item *copy = create(item->name, item->role);
    copy->version = item->version;
    copy->info = json_incref(item->info);
    if (item->geometry) {
        copy->geometry = geometry_with_parts(item->geometry, parts);
    } else {
        copy->array = NEW(struct array);
        *copy->array = array_ref(&parts->items[0].array);
    }
    return copy;
}
