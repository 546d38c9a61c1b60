/* The answer to GET charts: what a page needs to draw some curves, less what it has already.
 * docs/runs.md specifies it. */
#pragma once

#include "data/curves/columns.h"

enum { CHARTS_MAX_CURVES = 32, CHARTS_MAX_COLUMNS = 2048 };

struct chart_request {
    uint64_t list_version; /* that the page has, or 0 */
    struct step_range range;
    int columns;
    struct wanted_curve {
        int64_t index;
        int64_t revision, width; /* of the columns that the page has of it, or zeros */
    } curves[CHARTS_MAX_CURVES];
    int curve_count;
};

struct blob *charts_encode(struct curves *curves, const struct chart_request *request,
                           struct error *error);
