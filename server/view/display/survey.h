/* Queues one layer's automatic range and histogram, and holds their results. */
#pragma once

#include "view/display/source.h"

/* What a range is found from, apart from the samples. */
struct range_basis {
    struct subject subject;
    int width, height;
    double unit;
    bool has_anchor;
    enum range_rule rule;
};

/* All zeros to begin with. */
struct survey {
    struct gpu_buffer memory, report, histogram;
    struct range_basis basis;
    uint64_t ranged_version; /* of the samples that the range is of; 0 for none */
    uint64_t counted_version;
    struct subject counted_subject;
    struct limits counted_limits[2];
    bool has_extremes;
};

void survey_release(struct survey *survey, struct gpu *gpu);

/* After gpu_wait(): has a new survey go on from the range of another. */
bool survey_inherit(struct survey *survey, struct gpu *gpu, const struct survey *other,
                    struct error *error);

/* Gives the range in use, having queued the search for it unless it is known already. */
bool survey_limits(struct survey *survey, struct gpu *gpu, const struct source *source,
                   const struct layer *layer, struct limits *limits, struct error *error);

/* Queues a histogram over both the automatic range and the one in use, and a search for the true
 * extremes, unless the last ones still hold. */
bool survey_histogram(struct survey *survey, struct gpu *gpu, const struct source *source,
                      const struct layer *layer, struct error *error);

/* These are for after gpu_wait(), and give stored values. */
void survey_read_range(const struct survey *survey, const struct layer *layer, double range[2]);
bool survey_read_extremes(const struct survey *survey, const struct layer *layer,
                          double extremes[2]);
json_t *survey_read_histogram(const struct survey *survey, const struct layer *layer);
