/* What a browser adds to a shader, and what shaders written in one have come to rely on. */
#pragma once

#include "passes/shader/declarations.h"

/* Starts every variable and `out` parameter at zero. Returns the statements that do so for global
 * arrays and structs, or NULL; the caller runs them first, and frees them. */
char *webgl_zero_variables(const struct declarations *declarations);

/* Keeps the index of an array, vector or matrix within its length. */
void webgl_clamp_indices(const struct tokens *tokens);
