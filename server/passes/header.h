/* The ISF header: a JSON object in the first comment of a shader or kernel. */
#pragma once

#include "data/pass.h"

/* Declares in `pass` what the header of `code` holds: its parameters, its image inputs with
 * "inputImage" first, and its FORMAT. Returns the object, which is empty if there is no header.
 * Errors are PATH:LINE: MESSAGE.
 *
 * Names are C identifiers. A "long" is an enum if it has VALUES or LABELS, and otherwise an int.
 * Audio inputs are left to the caller. */
json_t *header_read(struct pass *pass, const char *path, const char *code, struct error *error);

/* Declares one entry of INPUTS. */
bool header_add_input(struct pass *pass, const json_t *input, struct error *error);

/* The line where the header of `code` has "key", or else where it starts; 1 if there is none. */
int header_line_of(const char *code, const char *key);

/* The number that code sees for an enum: the option's entry in VALUES, or else its index. */
int header_enum_number(const json_t *header, const char *name, int index);

/* A member that is text, or else "". */
const char *header_text(const json_t *object, const char *key);

/* Whether a member is true, however that is spelled: true, 1 or "true". */
bool header_flag(const json_t *object, const char *key);

/* Whether `name` can name a variable: [A-Za-z_][A-Za-z0-9_]{0,63}. */
bool header_name_is_valid(const char *name);
