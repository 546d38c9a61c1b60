/* A stream's curves: named series of (step, value) samples, such as a loss. Every sample is kept,
 * in the order in which it came, so steps may repeat or go back. Any thread may call these. To read
 * the samples, see curves/view.h. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/blob.h"

enum {
    CURVES_MAX_COUNT = 4096,
    CURVES_MAX_SAMPLES = 1 << 28, /* of all curves together, at about 17 bytes each */
    CURVE_NAME_SIZE = 256,
};

/* A browser counts exactly up to here, and down to its negative. */
#define CURVE_MAX_STEP ((INT64_C(1) << 53) - 1)

struct sample {
    int64_t step;
    double value; /* may be NaN or infinite */
};

struct curves;

struct curves *curves_create(void);

/* Both accept NULL. */
struct curves *curves_ref(struct curves *curves);
void curves_unref(struct curves *curves);

/* Adds samples to the end of a curve, which is made if it is new. A name is 1 to 255 bytes of
 * UTF-8. Fails, and adds none, for a bad name or step and past the limits. */
bool curves_append(struct curves *curves, const char *name, const struct sample *samples,
                   size_t count, struct error *error);

/* Other stores whose curves are read along with a store's own. */
enum curves_link {
    CURVES_RECORDED, /* from a recording. They come before the store's own samples of that name */
    CURVES_ARRAY,    /* the 1-D array on show, whose "steps" are its indices */
    CURVES_LINK_COUNT
};

/* Takes a reference of its own to `other`, which may be NULL, and may go on growing. */
void curves_link(struct curves *curves, enum curves_link link, struct curves *other);

/* Drops the samples and the links. */
void curves_clear(struct curves *curves);

/* Changes whenever its own samples or its links do. */
uint64_t curves_version(struct curves *curves);

/* How many curves there are, with the linked ones. */
int curves_count(struct curves *curves);

/* All but an array's curve, as bytes that only this build reads, to outlast a crash; and the
 * reverse, which adds them. */
struct blob *curves_pack(struct curves *curves, struct error *error);
bool curves_unpack(struct curves *curves, const struct blob *packed, struct error *error);
