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

/* After gpu_wait(): the lowest `most` labels but 0, as a list of {"value", "colour"}. `most` is at
 * most 256. */
json_t *class_finder_lowest(const struct class_finder *finder, int most);

/* After gpu_wait(): {"classes", "has_more"}, with the lowest 256. Each may have a "name" from
 * `names`, which may be NULL, and label 0 is listed if it has one. If there are few names, those
 * that were not found are listed as "absent", so that the list stays the same from frame to frame.
 */
json_t *class_finder_describe(const struct class_finder *finder, const json_t *names);

/* Leaves it as it began. */
void class_finder_release(struct class_finder *finder, struct gpu *gpu);

/* As "#rrggbb". */
json_t *write_colour(unsigned colour);
