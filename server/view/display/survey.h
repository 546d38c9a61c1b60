/* Queues the automatic range and the histogram, and holds their results. */
#pragma once

#include "view/display/look.h"

/* All zeros to begin with. */
struct survey {
    struct gpu_buffer memory, report, parts;
    /* What the range in `memory` was found from. */
    uint64_t version;
    struct shape shape;
    struct reading reading;
    enum range_rule rule;
    /* What `parts` was counted from, unless the version is 0. */
    uint64_t counted_version;
    struct reading counted_reading;
    struct limits counted_limits;
};

void survey_release(struct survey *survey, struct gpu *gpu);

/* Gives the automatic range, having queued the search for it unless it is known already. */
bool survey_range(struct survey *survey, struct gpu *gpu, struct image *data,
                  const struct look *look, struct limits *limits, struct error *error);

/* Queues a histogram over the automatic range, which a range set by hand does not move,
 * unless the last one still holds. */
bool survey_histogram(struct survey *survey, struct gpu *gpu, struct image *data,
                      const struct look *look, struct error *error);

/* After gpu_wait(): what survey_range() gave. */
struct interval survey_read_range(const struct survey *survey, const struct look *look);

/* After gpu_wait(): the "histogram" member of a `stats` message. */
json_t *survey_read_histogram(const struct survey *survey, const struct look *look);
