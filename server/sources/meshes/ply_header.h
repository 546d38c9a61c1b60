/* A PLY file's header: which elements follow, and what each holds. */
#pragma once

#include "base/text.h"
#include "kernels/element.h"
#include "sources/scanner.h"

enum { PLY_MOST_ELEMENTS = 32, PLY_MOST_PROPERTIES = 1024 };

/* What a property is used for. */
enum ply_role {
    PLY_OTHER,
    PLY_X,
    PLY_Y,
    PLY_Z,
    PLY_NX,
    PLY_NY,
    PLY_NZ,
    PLY_RED,
    PLY_GREEN,
    PLY_BLUE,
    PLY_SPLAT_RED, /* the constant terms of a Gaussian splat's spherical harmonics */
    PLY_SPLAT_GREEN,
    PLY_SPLAT_BLUE,
    PLY_VALUE,
    PLY_EDGE_START,
    PLY_EDGE_END,
    PLY_CORNERS,
    PLY_ROLE_COUNT,
};

struct ply_property {
    char name[NAME_SIZE];
    enum ply_role role;
    enum element type;
    bool is_list;
    enum element length_type;
};

struct ply_element {
    char name[WORD_SIZE];
    int64_t count;
    const struct ply_property *properties;
    int property_count;
};

struct ply_header {
    bool is_text, is_swapped;
    bool names_texture;
    struct ply_element elements[PLY_MOST_ELEMENTS];
    struct ply_property properties[PLY_MOST_PROPERTIES];
    int element_count, property_count;
};

/* `header` starts zeroed. Leaves the scanner at the first byte of data, and refuses counts that the
 * rest of the file is too short for. */
bool ply_header_read(struct ply_header *header, struct scanner *scanner, struct error *error);

/* Both return NULL if there is none. */
const struct ply_element *ply_find_element(const struct ply_header *header, const char *name);
const struct ply_property *ply_find_role(const struct ply_element *element, enum ply_role role);
