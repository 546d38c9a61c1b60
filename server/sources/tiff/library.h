/* Lets libtiff read an input, and keeps its complaints off the terminal. */
#pragma once

#include <tiffio.h>

#include "sources/input.h"

/* It belongs to one thread, and is not moved while it is open. */
struct tiff_handle {
    TIFF *tiff;
    struct input *input;
    uint64_t position;
    struct error failure; /* of a read */
};

/* Opens the file at the directory that starts at `offset`. Close it whatever happens. */
bool tiff_handle_open(struct tiff_handle *handle, struct input *input, uint64_t offset,
                      struct error *error);
void tiff_handle_close(struct tiff_handle *handle);

/* Fails with why a read did, or else with libtiff's first complaint. */
bool tiff_handle_fail(const struct tiff_handle *handle, struct error *error);
