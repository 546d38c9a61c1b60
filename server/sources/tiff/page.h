/* One page of a TIFF, as a picture. Any number of threads may decode pages of one file at once. */
#pragma once

#include "data/array.h"
#include "sources/tiff/index.h"

/* What the first page tells about the whole stack. */
struct tiff_facts {
    double spacing[2]; /* a pixel's width and height in the unit of its resolution, or zeros */
    bool is_per_centimetre;
    bool is_converted;   /* the file is sparse, so its integers are given as floats */
    uint64_t raw_offset; /* where its samples start, if they lie there as in memory; or 0 */
};

/* `facts` may be NULL. A failure leaves `array` zeroed. */
bool tiff_page_decode(const struct tiff_index *index, int64_t number, struct array *array,
                      struct tiff_facts *facts, struct error *error);
