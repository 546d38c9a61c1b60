/* PLY meshes and point clouds, as text or in either byte order. Any thread may call these. */
#pragma once

#include "data/geometry.h"

/* Positions are floats if the file's are binary floats, and otherwise doubles. Normals come with a
 * length of 1. Errors name the path. */
struct geometry *ply_read(const char *path, struct error *error);

/* The same, from a file's bytes. */
struct geometry *ply_decode(const struct blob *file, struct error *error);
