/* Whole files. A path that starts with ":/" names an embedded one. Errors name the path. */
#pragma once

#include <jansson.h>

#include "base/blob.h"
#include "base/file_state.h"

/* The file as it was at one moment, never half old and half new. It waits up to about half a second
 * for a writer to finish or pause, and then fails with ERROR_UNAVAILABLE. A zero follows the bytes.
 */
struct blob *file_read(const char *path, size_t limit, struct error *error);

/* The same for a file that is open, with its state at that moment. Errors name no path. */
struct blob *file_read_whole(int fd, size_t limit, struct file_state *state, struct error *error);

/* Up to 4 MiB of UTF-8, as text_from_bytes() gives it, with LF line ends and no byte-order mark.
 * The caller frees it. */
char *file_read_text(const char *path, struct error *error);

/* Such a text as JSON, which the caller owns. A key may not come twice. */
json_t *file_read_json(const char *path, struct error *error);

/* Replaces the file whole or not at all; see file_writer.h. */
bool file_write(const char *path, const void *data, size_t size, struct error *error);

/* Whether both paths lead to one file that exists, by whatever links. */
bool file_is_same(const char *path, const char *other_path);

bool file_exists(const char *path);

/* Makes a folder and those above it, as far as they are missing. */
bool file_make_folder(const char *path, struct error *error);

bool path_is_embedded(const char *path);

/* Ignores case. `extension` includes its dot, and may have two, as ".nii.gz" does. */
bool path_has_extension(const char *path, const char *extension);

/* Finds a place for a number, such as "%d" or "%04d", and gives its length. NULL if there is none.
 */
const char *path_find_number(const char *path, size_t *length);

/* What to call the file or series: "scan" for "a/scan.nii.gz", "frame" for "a/frame_%04d.npy", "a"
 * for "a/" and "a/%d.png", and "stdin" for "-". The caller frees it. */
char *path_stem(const char *path);

/* `path` as seen from the folder that holds `neighbour`. The caller frees it. */
char *path_beside(const char *neighbour, const char *path);
