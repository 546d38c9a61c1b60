/* The ISF header: a JSON object in the first comment of a shader or kernel. */
#pragma once

#include "gpu/pass.h"

/* Declares in `pass` what the header of `code` holds: its parameters, its image inputs with
 * "inputImage" first, and its FORMAT. Returns the object, which is empty if there is no header.
 * Errors are PATH:LINE: MESSAGE. */
json_t *header_read(struct pass *pass, const char *path, const char *code, struct error *error);

/* The number that code sees for an enum: the option's entry in VALUES, or else its index. */
int header_enum_number(const json_t *header, const char *name, int index);
