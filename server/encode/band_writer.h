/* Writes a PNG or JPEG file from an rgba8 picture that comes a band of rows at a time, so that the
 * whole picture is never in memory. It runs on the calling thread, which may be any. */
#pragma once

#include "base/bitmap.h"

/* Gives the next rows, at least one, which stay valid until the next call. */
typedef const struct bitmap *band_source(void *context, struct error *error);

struct bands {
    int width, height; /* of the whole */
    band_source *next;
    void *context;
};

struct blob *bands_to_png(const struct bands *bands, struct error *error);

/* Baseline, and 4:4:4. */
struct blob *bands_to_jpeg(const struct bands *bands, int quality, struct error *error);
