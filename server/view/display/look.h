/* How some data is to be shown, as decided from its meaning and the display's parameters. */
#pragma once

#include "kernels/display/convert.h"
#include "view/display.h"
#include "view/display/colormap.h"

enum mode { MODE_SCALAR, MODE_COLOUR, MODE_VECTOR, MODE_LABELS, MODE_COMPOSITE };

/* What is read from the data. A range is steadied from frame to frame while this stays the same. */
struct subject {
    int first_channel, channel_count;
    struct reading reading;
    enum complex_part part;
    bool is_difference;
};

/* One subject with its range. A composite has one for each channel; anything else has one. */
struct layer {
    struct subject subject;
    double unit; /* what 1.0 is stored as */
    /* The automatic range is `natural`, in stored values, or else is found by `rule`. */
    bool has_natural;
    double natural[2];
    enum range_rule rule;
    bool may_be_classes;
    bool is_automatic;
    double by_hand[2];
    bool is_visible;
    float colour[3];
};

struct look {
    enum mode mode;
    enum transparency transparency;
    enum colormap colormap;
    struct tone tone;
    int layer_count;
    struct layer layers[COMPOSITE_MAX_CHANNELS];
};

struct look look_choose(const struct display_job *job);

/* How an image's fourth channel is used, were it shown in colour. */
enum transparency transparency_of(const struct image *image);

/* Whether the picture would have the data's own colours, if the data has 8 bits. */
bool look_is_plain(const struct look *look);

bool subjects_equal(const struct subject *a, const struct subject *b);

/* The range in use, in stored values; or NULL if it has to be found from the data. */
const double *layer_known_range(const struct layer *layer);

/* From stored values to the kernels' terms, and back. */
struct limits layer_to_limits(const struct layer *layer, const double range[2],
                              const struct anchor *anchor);
void layer_from_found(const struct layer *layer, struct found_range found, bool is_log,
                      double range[2]);
