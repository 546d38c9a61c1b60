/* Reads the data of a PLY file, one element at a time. */
#pragma once

#include "sources/meshes/mesh_builder.h"
#include "sources/meshes/ply_header.h"

/* Where a property goes. All zeros passes it over. */
struct ply_column {
    uint8_t *first; /* for numbers: the first row's place, */
    size_t stride;
    enum element element; /* which holds floats, doubles or the file's own binary type */

    struct list *indices; /* for the numbers of vertices, alone or in a list: uint32_t */
    struct list *lengths; /* of each row's list, as uint32_t. Without it, lists are strips */
};

/* In the indices of strips: what follows is another strip. */
#define PLY_STRIP_END UINT32_MAX

/* `columns` has one entry for each of the element's properties. */
bool ply_read_rows(const struct ply_header *header, const struct ply_element *element,
                   const struct ply_column *columns, struct scanner *scanner, struct error *error);
