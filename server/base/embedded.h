/* Files that are built into the program, named by their path in the source tree. */
#pragma once

#include <stddef.h>

struct embedded {
    const char *name; /* such as "web/index.html" */
    const char *data; /* followed by a zero byte */
    const char *end;
};

/* Ends with an entry whose name is NULL. */
extern const struct embedded embedded_files[];

/* NULL if there is none. */
const struct embedded *embedded_find(const char *name);
