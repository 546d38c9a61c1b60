#include "view/display/look.h"

#include <float.h>

#include "base/memory.h"

enum channel {
    CHANNEL_ALL,
    CHANNEL_RED,
    CHANNEL_GREEN,
    CHANNEL_BLUE,
    CHANNEL_ALPHA,
    CHANNEL_LENGTH
};

static const char *const channel_names[] = {"all",   "red",       "green", "blue",
                                            "alpha", "magnitude", NULL};

const struct param display_params[] = {
    [DISPLAY_RANGE] = {"display.range", "Range", PARAM_VEC2, .initial.number = {0, 1}},
    [DISPLAY_AUTO] = {"display.auto", "Automatic range", PARAM_BOOL, .initial.number = {1}},
    [DISPLAY_LOG] = {"display.log", "Log scale", .type = PARAM_BOOL},
    [DISPLAY_CHANNEL] = {"display.channel", "Channel", PARAM_ENUM, .options = channel_names},
    [DISPLAY_COLORMAP] = {"display.colormap", "Colour map", PARAM_ENUM, .options = colormap_names},
    [DISPLAY_EXPOSURE] = {"display.exposure", "Exposure", PARAM_FLOAT, .min = {-16}, .max = {16}},
    [DISPLAY_GAMMA] = {"display.gamma", "Gamma", PARAM_FLOAT, .initial.number = {1}, .min = {0.1},
                       .max = {5}},
    [DISPLAY_ZOOM] = {"view.zoom", "Zoom", PARAM_FLOAT, .initial.number = {1}, .min = {0.125},
                      .max = {16384}},
    [DISPLAY_CENTER] = {"view.center", "Centre", PARAM_VEC2, .initial.number = {0.5, 0.5},
                        .max = {1, 1}},
};

const int display_param_count = COUNT_OF(display_params);

static enum quantity choose_quantity(enum channel channel, const struct image *data)
{
    if (channel != CHANNEL_ALL)
        return READ_RED + (channel - CHANNEL_RED);
    if (data->shape.channels == 1)
        return READ_RED;
    return data->shape.channels == 2 && !data->meaning.is_colour ? READ_LENGTH : READ_COLOURS;
}

static void choose_automatic_range(struct look *look, const struct image *data)
{
    const struct meaning *meaning = &data->meaning;
    enum quantity quantity = look->reading.quantity;
    bool is_ready = meaning->is_colour || data->shape.type == SAMPLE_U8;
    look->has_natural = meaning->has_range || (is_ready && quantity != READ_LENGTH);
    look->natural[0] = meaning->has_range ? meaning->range[0] : 0;
    look->natural[1] = meaning->has_range ? meaning->range[1] : look->unit;
    if (look->reading.is_log)
        look->rule = RANGE_AS_FOUND;
    else if (quantity == READ_COLOURS)
        look->rule = look->unit == 1 ? RANGE_UNIT_IF_INSIDE : RANGE_AS_FOUND;
    else if (quantity == READ_LENGTH)
        look->rule = RANGE_FROM_ZERO;
    else
        look->rule = look->colormap == COLORMAP_COOLWARM ? RANGE_ABOUT_ZERO : RANGE_AS_FOUND;
    if (look->is_vector && meaning->has_range) { /* that range is the components' */
        look->natural[0] = 0;
        look->natural[1] = fmax(fabs(meaning->range[0]), fabs(meaning->range[1]));
    }
}

struct look look_choose(const struct display_job *job)
{
    const struct value *values = job->values;
    const struct image *data = job->data;
    enum channel channel = (enum channel)values[DISPLAY_CHANNEL].number[0];
    enum quantity quantity = choose_quantity(channel, data);
    bool is_difference = job->pinned && job->comparison == COMPARE_DIFFERENCE;
    struct look look = {
        .reading = {quantity, .is_log = values[DISPLAY_LOG].number[0] != 0 && !is_difference},
        .is_vector = channel == CHANNEL_ALL && quantity == READ_LENGTH,
        .has_alpha = quantity == READ_COLOURS && data->shape.channels == 4 &&
                     !data->meaning.is_opaque && !is_difference,
        .is_difference = is_difference,
        .colormap = (enum colormap)values[DISPLAY_COLORMAP].number[0],
        .gain = (float)exp2(values[DISPLAY_EXPOSURE].number[0]),
        .power = (float)(1 / values[DISPLAY_GAMMA].number[0]),
        .unit = sample_scale(data->shape.type),
        .is_automatic = values[DISPLAY_AUTO].number[0] != 0,
        .by_hand = {values[DISPLAY_RANGE].number[0], values[DISPLAY_RANGE].number[1]},
    };
    choose_automatic_range(&look, data);
    return look;
}

bool look_needs_survey(const struct look *look)
{
    return look->is_automatic && !look->has_natural;
}

const double *look_known_range(const struct look *look)
{
    return look->is_automatic ? look->natural : look->by_hand;
}

bool look_is_plain(const struct look *look)
{
    const double *range = look_known_range(look);
    return look->reading.quantity == READ_COLOURS && !look->reading.is_log && !look->has_alpha &&
           look->gain == 1 && look->power == 1 && !look_needs_survey(look) && range[0] == 0 &&
           range[1] == look->unit;
}

struct interval look_to_interval(const struct look *look, const double range[2])
{
    /* A log scale cannot reach zero. It starts at the first integer, or four decades down. */
    double top = fmax(range[0], range[1]);
    double least = look->unit > 1 && top > 1 ? 1 : top > 0 ? top * 1e-4 : FLT_MIN;
    float ends[2];
    for (int i = 0; i < 2; i++) {
        double end = look->reading.is_log ? log2((range[i] > 0 ? range[i] : least) / look->unit)
                                          : range[i] / look->unit;
        ends[i] = (float)fmax(-FLT_MAX, fmin(end, FLT_MAX));
    }
    return (struct interval){ends[0], ends[1]};
}

void look_from_interval(const struct look *look, struct interval interval, double range[2])
{
    const double ends[2] = {interval.low, interval.high};
    for (int i = 0; i < 2; i++) {
        range[i] = (look->reading.is_log ? exp2(ends[i]) : ends[i]) * look->unit;
        if (look->unit > 1 && range[i] >= 1) /* hides the rounding of integers to 0..1 and back */
            range[i] = round(range[i] * 100) / 100;
    }
}

/* What the picture shows at a share of the way along the range, or around the compass. */
static unsigned legend_colour(const struct look *look, double share)
{
    if (!look->is_vector) {
        double level = pow(fmin(share * look->gain, 1), look->power);
        return colormap_at(look->reading.quantity == READ_COLOURS ? COLORMAP_GRAY : look->colormap,
                           level);
    }
    vec4 colour = direction_colour((float)cos(2 * M_PI * share), (float)sin(2 * M_PI * share));
    return sample_quantize(colour[0], 255) | sample_quantize(colour[1], 255) << 8 |
           sample_quantize(colour[2], 255) << 16;
}

json_t *look_describe(const struct look *look, struct interval interval)
{
    enum { LEGEND_STEPS = 32 };
    json_t *colours = json_array();
    for (int i = 0; i <= LEGEND_STEPS; i++) {
        unsigned colour = legend_colour(look, (double)i / LEGEND_STEPS);
        json_array_append_new(colours, json_sprintf("#%02x%02x%02x", colour & 0xff,
                                                    colour >> 8 & 0xff, colour >> 16 & 0xff));
    }
    double range[2];
    look_from_interval(look, interval, range);
    if (look->is_difference) {
        range[1] = fabs(range[1] - range[0]);
        range[0] = 0;
    }
    const char *mode = look->is_vector                          ? "vector"
                       : look->reading.quantity == READ_COLOURS ? "colour"
                                                                : "scalar";
    return json_pack("{ss s[ff] sb so}", "mode", mode, "range", range[0], range[1], "log",
                     look->reading.is_log, "colours", colours);
}
