/* The tiles or strips of the page that libtiff has open. */
#pragma once

#include "data/array.h"
#include "sources/tiff/library.h"

struct tiff_page {
    struct tiff_handle handle;
    uint32_t width, height;
    uint32_t block_width, block_height; /* of a tile or a strip */
    uint16_t bits, samples, sample_format, photometric, compression, orientation;
    int planes; /* 1 if the samples are interleaved */
    enum alpha alpha;
    enum element element;  /* as it is stored */
    bool has_empty_blocks; /* which the file leaves out */
};

/* Refuses a page that the file is too short to hold, and sets `has_empty_blocks`. */
bool tiff_blocks_check(struct tiff_page *page, struct error *error);

/* Fills the array's memory with every sample, plane after plane. Its type is the page's, or else a
 * larger float. Empty blocks get the array's value for no data, or 0 if it has none. */
bool tiff_blocks_read(const struct tiff_page *page, struct array *array, struct error *error);
