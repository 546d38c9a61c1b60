/* Files of points, lines and meshes: PLY, OBJ and STL. Any thread may call these. */
#pragma once

#include "data/frame.h"
#include "sources/decoder.h"

/* The extension of a mesh format, such as ".ply", if the path ends so in either case; or NULL. */
const char *mesh_extension(const char *path);

/* Fills the geometry and the notice of `out`, or leaves it zeroed. The path's extension tells the
 * format, and an OBJ file's materials are looked for beside it.
 *
 * Positions are floats if the file's are binary floats, and otherwise doubles. Colours are bytes.
 * Every other property is an attribute under its own name. */
bool mesh_decode(const struct blob *file, const char *path, struct decoded *out,
                 struct error *error);

/* A frame with the file as its one layer, which is named after it. Any notice is appended to the
 * array `notices`. Errors name the path. */
struct frame *mesh_file_read(const char *path, json_t *notices, struct error *error);
