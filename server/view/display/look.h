/* How some data is to be shown, as decided from its meaning and the display's parameters. */
#pragma once

#include "kernels/display/survey.h"
#include "view/display.h"
#include "view/display/colormap.h"

struct look {
    struct reading reading;
    bool is_vector, has_alpha, is_difference;
    enum colormap colormap;
    float gain, power;
    double unit; /* what 1.0 is stored as */
    /* The automatic range is `natural`, in stored values, or else is found by `rule`. */
    bool has_natural;
    double natural[2];
    enum range_rule rule;
    bool is_automatic;
    double by_hand[2];
};

struct look look_choose(const struct display_job *job);

/* Whether the range in use has to be found from the data. */
bool look_needs_survey(const struct look *look);

/* The range in use, in stored values, where it need not be found. */
const double *look_known_range(const struct look *look);

/* Whether the picture would have the data's own colours, if the data is rgba8. */
bool look_is_plain(const struct look *look);

/* From stored values to the kernels' terms, and back. */
struct interval look_to_interval(const struct look *look, const double range[2]);
void look_from_interval(const struct look *look, struct interval interval, double range[2]);

/* The "display" member of a `stats` message, for a picture made with this interval. */
json_t *look_describe(const struct look *look, struct interval interval);
