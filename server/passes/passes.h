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

/* Draws the geometry of its source as points. */
pass_opener points_open;

/* A PLY file: it brings the geometry, and draws it. */
pass_opener mesh_open;
