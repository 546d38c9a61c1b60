/* An item is one named thing in a frame: a picture, something that belongs to it, or a layer of the
 * 3-D world. It is filled once, and then shared between frames and threads by reference counting.
 * So a layer that did not change is the same item in the next frame, and is stored only once. */
#pragma once

#include <jansson.h>
#include <stdatomic.h>
#include <stdint.h>

#include "base/error.h"
#include "base/text.h"
#include "data/array.h"

struct geometry;

enum item_role {
    /* A frame has at most one of each of these. Each is an array. */
    ITEM_PICTURE,
    ITEM_DEPTH,
    ITEM_LABELS,
    ITEM_BOXES,
    ITEM_MARKS,
    /* Layers, of which a frame may have many. A volume is an array, and the others are geometry. */
    ITEM_POINTS,
    ITEM_MESH,
    ITEM_LINES,
    ITEM_VOLUME,
    ITEM_ROLE_COUNT
};

/* The role's name in lower case, such as "labels". */
const char *item_role_name(enum item_role role);
bool item_role_from_name(const char *name, enum item_role *role);
bool item_role_is_layer(enum item_role role);
bool item_role_has_geometry(enum item_role role);

struct item {
    char name[NAME_SIZE];
    enum item_role role;
    uint64_t version;          /* unique in the process: a key for caches */
    struct array *array;       /* NULL if it is geometry */
    struct geometry *geometry; /* NULL if it is an array */
    /* A small object, or NULL, such as a volume's origin. The item owns it. Its maker may set it
     * before sharing the item, and after that it is only read. */
    json_t *info;
    /* Private. */
    atomic_int references;
};

/* Each takes over the caller's reference. `*array` is left zeroed. */
struct item *item_from_array(const char *name, enum item_role role, struct array *array);
struct item *item_from_geometry(const char *name, enum item_role role, struct geometry *geometry);

/* Both accept NULL. */
struct item *item_ref(const struct item *item);
void item_unref(struct item *item);

/* An item can be taken apart into named arrays and put together again, so that whatever stores
 * items needs no code for any one role. An array's only part is "values". Geometry has "positions",
 * "vertex.NAME" for each attribute, and perhaps "corners" and "face_numbers". */
struct part {
    char name[NAME_SIZE + 8];
    struct array array;
};

struct parts {
    struct part *items;
    int count;
};

/* The parts hold references of their own, which parts_release() ends. */
struct parts item_parts(const struct item *item);

/* Takes a reference of its own. */
void parts_add(struct parts *parts, const char *name, const struct array *array);

/* NULL if there is none. */
const struct array *parts_find(const struct parts *parts, const char *name);
void parts_release(struct parts *parts);

/* Checks the parts, which may come from a file. It takes references of its own. */
struct item *item_assemble(const char *name, enum item_role role, const struct parts *parts,
                           struct error *error);

/* The same item with the same versions, whose arrays are those of `parts`. These are what
 * item_parts() gave, with the same values, though they may now lie in other memory. */
struct item *item_with_parts(const struct item *item, const struct parts *parts);
