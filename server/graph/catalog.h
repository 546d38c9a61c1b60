/* What a name on the command line or in a scene stands for. */
#pragma once

#include "data/pass.h"

/* The file that a gallery name stands for, or else a copy of `use`. The caller frees it. */
char *catalog_resolve(const char *use);

/* The path of the gallery's entry at `index`, or NULL past the last. The caller frees it. */
char *catalog_gallery_path(int index);

bool catalog_is_built_in(const char *name);

/* Whether it is a shader or a kernel, which may crash or never return. */
bool catalog_is_code(const struct pass_spec *spec);

/* Opens a pass of any kind. */
pass_opener catalog_open;

/* The built-in that makes a picture of such data, or NULL if it is one already. */
const char *catalog_adapter(const struct meaning *meaning);
