/* Resolves #include for shaders and kernels. It is done here and not by the compilers, so that all
 * of them see the same text, embedded files can be included, and each file can be watched. */
#pragma once

#include "data/pass.h"
#include "gpu/program.h"

/* All zeros but for what the caller gives. */
struct includer {
    struct watcher watcher;
    /* Gets each line in order, with no line break, comments, #include or `#pragma once`. The path
     * of its origin is the caller's own, or else lasts until includer_release(). */
    bool (*take_line)(void *context, struct origin origin, const char *line, struct error *error);
    /* Optional: the file that `#include "name"` means in the file `from`, which is freed here, or
     * NULL to include nothing. Without this it is the file beside `from`. */
    char *(*find_file)(void *context, const char *from, const char *name);
    void *context;

    /* Private. */
    json_t *paths;
    size_t bytes;
};

/* A file that cannot be read becomes an #error, and `#pragma once` an #ifndef, since the #include
 * may stand under an #if that is false. Errors are FILE:LINE: MESSAGE. */
bool includer_expand(struct includer *includer, const char *path, const char *code,
                     struct error *error);

void includer_release(struct includer *includer);

/* What follows `#name` on this line, or NULL if it is another line. */
const char *line_after_directive(const char *line, const char *name);

/* Just past the string or character literal whose quote is at `start`, or else its line's end. */
const char *literal_end(const char *start);
