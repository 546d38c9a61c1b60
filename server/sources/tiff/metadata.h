/* What a TIFF's description says about its pages. Each convention has a reader. */
#pragma once

#include "sources/decoder.h"
#include "sources/tiff/page.h"

/* All zeros says nothing. */
struct tiff_metadata {
    /* The axes that number the pages, slowest first. Those of size 1 are left out. */
    char letters[ARRAY_MAX_AXES + 1];
    int64_t sizes[ARRAY_MAX_AXES];
    int64_t plane_count;          /* their product, or 0 if the pages are just a row of pages */
    bool is_order_guessed;        /* the letters are ours, and not the file's */
    int32_t *pages;               /* for each plane its page, or NULL if they are in order */
    double spacing[3];            /* x, y and z */
    struct appearance appearance; /* its unit, channels, range and scale */
};

/* What a reader has to go by. */
struct tiff_description {
    const char *text;
    const struct tiff_index *index;
    const struct array *first_page;
    const struct tiff_facts *facts;
    const char *name; /* of the array that is wanted, or NULL */
};

/* Leaves `metadata` alone if the description is not of its convention. `out` takes its names and
 * notice. */
typedef bool tiff_metadata_reader(const struct tiff_description *description,
                                  struct tiff_metadata *metadata, struct decoded *out,
                                  struct error *error);

tiff_metadata_reader tiff_read_imagej, tiff_read_ome, tiff_read_shaped;

/* Appends an axis. */
bool tiff_metadata_add_axis(struct tiff_metadata *metadata, char letter, double size,
                            struct error *error);

/* How many of `to` make one `from`, such as 1000 for "mm" and "µm". 0 if that is not known. */
double tiff_unit_ratio(const char *from, const char *to);

/* Gives channels that have no colour that of the dye in their name, if every channel then has one
 * of its own. */
void tiff_colour_by_dyes(struct channel_style *channels, int count);
