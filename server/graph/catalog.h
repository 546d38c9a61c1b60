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

/* A built-in that a chain puts after a source, to make a picture of one kind of data. */
struct adapter {
    enum pass_gives follows; /* the sources that may bring this */
    const char *name;        /* NULL to go by the source's */
    pass_opener *open;
    /* Whether a source's frame needs it. `frame` is NULL for a source of images. */
    bool (*suits)(const struct frame *frame);
    unsigned unless; /* sources that may bring this too get another adapter in its place */
};

/* In the order in which they run. NULL past the last. */
const struct adapter *catalog_adapter_at(int index);
