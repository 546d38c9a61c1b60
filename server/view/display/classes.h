/* Finds which labels an image holds, for a legend. */
#pragma once

#include <jansson.h>

#include "gpu/image.h"

/* All zeros to begin with. */
struct class_finder {
    struct gpu_buffer table;
    struct blob *found; /* the table's copy on the host */
    uint64_t version;
    int channel;
    enum element element;
};

/* Queues the search, unless this version has been searched. */
bool class_finder_submit(struct class_finder *finder, struct gpu *gpu, struct image *image,
                         int channel, struct error *error);

/* After gpu_wait(): the lowest `most` classes, as a list of {"value", "colour"}, with a "name" from
 * `names`, which may be NULL. Label 0 is listed only if it has a name. A short list also has the
 * named classes that were not found, marked "absent", so that it stays the same from frame to
 * frame. `*total` is how many there were. */
json_t *class_finder_list(const struct class_finder *finder, const json_t *names, int most,
                          int *total);

/* Leaves it as it began. */
void class_finder_release(struct class_finder *finder, struct gpu *gpu);

/* As "#rrggbb". */
json_t *write_colour(unsigned colour);
