/* Finds a TIFF's pages. libtiff parses each directory in full as it passes, which takes seconds for
 * a large stack, so the chain of directories is walked here. */
#pragma once

#include "sources/input.h"

enum { TIFF_MAX_PAGES = 1 << 22 };

struct tiff_index {
    struct input *input;
    bool is_big, is_swapped; /* BigTIFF; big-endian */
    uint64_t *pages;         /* where their directories start. Overviews and masks are left out */
    int64_t count;           /* at least 1 */
    bool is_sparse;          /* a page leaves out a tile or a strip */
    bool is_cut;             /* the chain leads on, but out of the file or into garbage */
};

/* Takes a reference to `input`. Close the index whatever happens. */
bool tiff_index_open(struct tiff_index *index, struct input *input, struct error *error);
void tiff_index_close(struct tiff_index *index);

/* Gives a tag's bytes as they are stored, followed by a zero, or NULL if there is no such tag. */
bool tiff_index_read_tag(const struct tiff_index *index, uint64_t directory, int tag,
                         struct blob **bytes, struct error *error);
