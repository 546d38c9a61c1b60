/* The directive by which VS Code's Shader Toy extension declares a control:
 *
 *     #iUniform TYPE NAME [= VALUE] [in { LOW, HIGH }] [step STEP] */
#pragma once

#include <stdio.h>

#include "data/pass.h"

/* `text` follows the directive's name. Adds the parameters to `pass`, and writes the GLSL that
 * declares the variable, with no line break. The error's message has no place in it yet. */
bool iuniform_declare(struct pass *pass, const char *text, FILE *out, struct error *error);
