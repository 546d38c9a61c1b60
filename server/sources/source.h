/* Passes that bring data in from outside. */
#pragma once

#include "data/mesh.h"
#include "data/pass.h"

/* Whether the path's extension is that of an image or array format. */
bool source_is_image_path(const char *path);

/* An image or array file. */
pass_opener source_open_file;

/* Raw frames from a file, a FIFO or "-". */
pass_opener source_open_raw;

/* Decodes a file's bytes, whose format is found from their start. Of several pages it takes the
 * first. Any thread may call it. */
bool source_decode(struct blob *file, struct bitmap *bitmap, struct meaning *meaning,
                   struct error *error);

/* Reads a PLY file. Any thread may call it. */
bool source_read_mesh(const char *path, struct mesh *mesh, struct error *error);

/* The same, from a file's bytes. */
bool source_decode_mesh(const struct blob *file, struct mesh *mesh, struct error *error);
