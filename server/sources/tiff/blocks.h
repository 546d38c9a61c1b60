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
    enum element element;
};

/* Refuses a page that the file is too short to hold. */
bool tiff_blocks_check(const struct tiff_page *page, struct error *error);

/* Fills the array's memory with every sample as a whole element, plane after plane. Blocks that the
 * file leaves out become the array's `missing`, which it sets if that is empty. */
bool tiff_blocks_read(const struct tiff_page *page, struct array *array, struct error *error);
