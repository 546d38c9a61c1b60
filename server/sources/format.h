/* What an image format provides: one decoder, in a file of its own, and a line in formats.c. */
#pragma once

#include "sources/array.h"

struct decoded {
    struct bitmap bitmap;
    struct meaning meaning;
    int page_count; /* 0 in a format that has no pages */
};

/* `file` starts with the format's signature. `out` starts zeroed, and the caller releases its
 * bitmap whatever happens. No decoder allocates much more than `file` could hold. */
typedef bool decoder(struct blob *file, int page, struct decoded *out, struct error *error);

decoder decode_png, decode_jpeg, decode_tiff, decode_pnm, decode_pfm, decode_npy;

/* Picks the decoder by the file's first bytes. A failure leaves `out` zeroed. */
decoder decode_any;

/* Fails with what the file is instead, as far as its first bytes tell. */
bool format_refuse(const struct blob *file, const char *expected, struct error *error);

/* Fills `out` from an array that lies in `bytes`. */
bool decoded_from_array(struct decoded *out, const struct array *array, struct blob *bytes,
                        struct error *error);

/* Refuses a header that describes more bytes than `found` can hold, when each byte expands to
 * `expansion` at most. */
bool check_claim(double claimed, size_t found, int expansion, struct error *error);

/* The most that one byte of a zlib stream can become. */
enum { DEFLATE_EXPANSION = 1032 };

/* No format's decoder takes a file larger than this. */
#define SOURCE_FILE_LIMIT ((size_t)64 << 30)
