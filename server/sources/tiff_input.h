/* Lets libtiff read a file that is in memory, and keeps its complaints off the terminal. */
#pragma once

#include <tiffio.h>

#include "base/blob.h"

struct tiff_input {
    const struct blob *file;
    uint64_t position;
};

/* `input` must outlive the result, which TIFFClose() frees. */
TIFF *tiff_input_open(struct tiff_input *input, struct error *error);

/* Fails with libtiff's first complaint since this thread last opened a file. */
bool tiff_input_fail(struct error *error);
