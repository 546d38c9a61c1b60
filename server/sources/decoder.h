/* What an image format provides: one decoder, in a file of its own, and a line in formats.h. */
#pragma once

#include <jansson.h>

#include "base/param.h"
#include "data/array.h"
#include "sources/format.h"
#include "sources/formats.h"
#include "sources/input.h"

/* The most arrays that one file may offer. */
enum { DECODED_MAX_NAMES = 4096 };

struct decoded {
    struct array array; /* with the file's own values. It may be unread, and then holds the input */
    struct geometry *geometry; /* in its place, for a PLY frame of a series */
    json_t *names;             /* of the file's arrays, in a format that names them */
    int chosen;                /* which of those `array` is */
    char notice[256];          /* what the user should know about how it was read, or empty */
};

/* Reads the array called `name`, or the file's main one if that is NULL. `input` starts with the
 * format's signature. `out` starts zeroed, and the caller releases it whatever happens. No decoder
 * allocates much more than `input` could hold. */
typedef bool decoder(struct input *input, const char *name, struct decoded *out,
                     struct error *error);

#define DECLARE_DECODER(name, ...) decoder decode_##name;
FORMATS(DECLARE_DECODER, SIGNATURE)

/* Picks the decoder by the first bytes. `path` is for the advice in a refusal, and may be NULL. A
 * failure leaves `out` zeroed. */
bool decode_any(struct input *input, const char *path, const char *name, struct decoded *out,
                struct error *error);

/* The usual extension of the format that the path's extension belongs to, or NULL. */
const char *decoder_extension(const char *path);

void decoded_release(struct decoded *decoded);

/* The rest is for decoders. */

/* Appends to `names`, made valid and unique. */
bool decoded_add_name(struct decoded *out, const char *name, struct error *error);

/* Sets `chosen` to the place of `name` among them, or to `usual` if the name is NULL. */
bool decoded_choose(struct decoded *out, const char *name, int usual, struct error *error);

/* Describes a picture with interleaved channels, as HW or HWC. Refuses one past the limits. */
bool picture_describe(struct array *array, enum element element, int64_t width, int64_t height,
                      int channels, struct error *error);

/* Gives a described array uninitialised memory, and returns where to write. */
uint8_t *picture_allocate(struct array *array, struct error *error);

/* For the formats in which one or two channels are grey, three or four RGB, and the last of an
 * even number is alpha. `white` is 0 where it says nothing. */
void picture_set_appearance(struct array *array, unsigned white);

/* Stands a resident picture upright, given an EXIF or TIFF orientation. */
void picture_orient(struct array *array, int orientation);

/* Gives a described array the elements that lie from `offset` on, with no gaps, in any order of
 * its axes. A large one stays unread. */
bool stored_array_attach(struct array *array, struct input *input, uint64_t offset,
                         struct error *error);

/* For a decoder that needs all bytes at once. */
typedef bool bytes_decoder(struct blob *file, struct decoded *out, struct error *error);
bool decode_whole(struct input *input, bytes_decoder *decode, struct decoded *out,
                  struct error *error);
