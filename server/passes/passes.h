/* Passes that compute. */
#pragma once

#include "data/pass.h"

/* GLSL, with main() or mainImage(). */
pass_opener render_open_shader;

/* A user's .cu file: a function of one pixel or of one vertex. */
pass_opener render_open_kernel;

/* A built-in filter, named by spec->path. */
pass_opener render_open_filter;

/* The name of the filter at `index`, or NULL past the last. */
const char *render_filter_name(int index);

/* Draws the layers of its source: see view/world/world.h. The first treats the parameters of
 * a layer named "points" as its own. The second, for a source that brings nothing but layers, does
 * so for a frame's only layer. */
pass_opener world_pass_open, world_pass_open_as_source;

/* A source: a file of points, lines or a mesh. */
pass_opener mesh_open;
