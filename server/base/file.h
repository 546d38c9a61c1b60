/* Whole files. A path that starts with ":/" names an embedded one. Errors name the path. */
#pragma once

#include <jansson.h>

#include "base/blob.h"

/* The bytes are followed by a zero. */
struct blob *file_read(const char *path, size_t limit, struct error *error);

/* Up to 4 MiB of text as UTF-8 with LF line ends and no byte-order mark, however it was saved.
 * The caller frees it. */
char *file_read_text(const char *path, struct error *error);

/* Such a text as JSON, which the caller owns. A key may not come twice. */
json_t *file_read_json(const char *path, struct error *error);

bool file_write(const char *path, const void *data, size_t size, struct error *error);

bool file_exists(const char *path);

/* Ignores case. `extension` includes its dot. */
bool path_has_extension(const char *path, const char *extension);

/* `path` as seen from the folder that holds `neighbour`. The caller frees it. */
char *path_beside(const char *neighbour, const char *path);
