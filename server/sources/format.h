/* How a file of any format is refused. */
#pragma once

#include "base/blob.h"

/* The most that one byte of a zlib stream can become. */
enum { DEFLATE_EXPANSION = 1032 };

/* No file that must be read whole may be larger than this. */
#define SOURCE_FILE_LIMIT ((size_t)64 << 30)

/* Refuses a header that describes more bytes than `found` can hold, when each byte expands to
 * `expansion` at most. */
bool check_claim(double claimed, size_t found, int expansion, struct error *error);

/* Fails with what the file is instead, as far as its first bytes tell. */
bool format_refuse(const struct blob *file, const char *expected, struct error *error);

/* Whether the extension is that of a format which we do not read, but Python does. */
bool format_is_foreign(const char *path);

/* Fails with the two lines of Python that show such a file. `start` is its first bytes, and `path`
 * is NULL if it has none. */
bool format_refuse_foreign(const struct blob *start, const char *path, struct error *error);

/* How many of a file's first bytes are enough to tell its format. */
enum { SIGNATURE_REACH = 256 };

/* The bytes that a format's files start with. */
struct signature {
    const char *bytes;
    size_t size, offset;
};

// clang-format off
#define SIGNATURE(text) {text, sizeof(text) - 1, 0}
#define SIGNATURE_AT(offset, text) {text, sizeof(text) - 1, offset}
// clang-format on

/* Ignores a byte-order mark. All zeros matches nothing. */
bool signature_matches(struct signature signature, const struct blob *start);
