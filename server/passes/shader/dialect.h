/* Turns one stage, written in any GLSL from WebGL 1's to OpenGL 4.5's, into GLSL 4.50 that fits
 * between prologue.glsl and epilogue.glsl. Lines keep their numbers. */
#pragma once

#include "passes/shader/declarations.h"

/* The translation's own names start with "fg_". These go before the user's. */
#define USER_NAME "fg_N"     /* where it is reserved */
#define USER_FUNCTION "fg_F" /* always */

enum glsl_role {
    ROLE_VERTEX,
    ROLE_FRAGMENT,       /* after the user's own vertex shader */
    ROLE_FRAGMENT_ALONE, /* it may run as a compute shader too */
};

struct dialect {
    struct tokens tokens;
    struct declarations declarations;
    char *entry; /* the statements that run it, or NULL if it has no main() or mainImage() */
    int entry_line;
    bool discards;
    bool chooses_levels; /* it names mip levels, a bias or gradients when it samples */
    bool mentions_keys;  /* as in struct glsl; left to the caller */
};

void dialect_translate(struct dialect *dialect, const char *code, enum glsl_role role);
void dialect_release(struct dialect *dialect);

/* What goes before a user's name in the translated code: USER_NAME, or nothing. */
const char *dialect_prefix(const char *name);

/* The name as the user wrote it. */
const char *dialect_original(const char *name);

/* Takes the prefixes out of a compiler's message. */
void dialect_restore_names(char *message);
