/* The materials of an OBJ file, of which only the diffuse colour is drawn. A zeroed struct has
 * none. */
#pragma once

#include <jansson.h>

#include "sources/meshes/mesh_builder.h"
#include "sources/scanner.h"

/* In place of the number of a material, a normal or a vertex. */
#define OBJ_NONE UINT32_MAX

struct obj_materials {
    json_t *rows;        /* of `colours`, by name */
    struct list colours; /* three bytes each */
    json_t *libraries;   /* the names of those that have been asked for */
    bool has_textures;
};

/* Reads the libraries that the rest of an "mtllib" line names, from the folder of the OBJ file at
 * `path`. One that cannot be read costs only its colours, and a notice. */
void obj_materials_load(struct obj_materials *materials, struct scanner line, const char *path,
                        struct mesh_builder *mesh);

/* The row of the material that the rest of a "usemtl" line names, or OBJ_NONE. */
uint32_t obj_materials_find(const struct obj_materials *materials, struct scanner line);

void obj_materials_release(struct obj_materials *materials);
