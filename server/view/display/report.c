/* What the display tells viewers about its last job. */
#include "base/memory.h"
#include "kernels/display/paint.h"
#include "view/display/state.h"

enum { LEGEND_STEPS = 32, MOST_DATA_CLASSES = 24 };

static void read_range(const struct display *display, int layer, double range[2])
{
    survey_read_range(&display->layers[layer].survey, &display->look.layers[layer], range);
}

bool display_found_range(const struct display *display, int param, double range[2])
{
    const struct look *look = &display->look;
    if (!display->has_look || look->mode == MODE_LABELS)
        return false;
    for (int i = 0; i < look->layer_count; i++) {
        int own =
            look->mode == MODE_COMPOSITE ? DISPLAY_OF_CHANNEL(i, CHANNEL_RANGE) : DISPLAY_RANGE;
        if (own == param && look->layers[i].is_automatic) {
            read_range(display, i, range);
            return isfinite(range[0]) && isfinite(range[1]);
        }
    }
    return false;
}

/* A log scale cannot start at 0, so this tells where it does. */
static json_t *write_range(const struct display *display, int index)
{
    const struct layer *layer = &display->look.layers[index];
    double range[2];
    read_range(display, index, range);
    struct limits limits = layer_to_limits(layer, range, NULL);
    for (int i = 0; i < 2 && limits.is_log; i++)
        range[i] = range[i] > 0 ? range[i] : exp2(limits.ends[i]) * layer->unit;
    return json_pack("[ff]", range[0], range[1]);
}

/* What the picture shows at a share of the way along the range, or around the compass. */
static unsigned legend_colour(const struct look *look, double share)
{
    if (look->mode == MODE_VECTOR) {
        vec4 colour = direction_colour((float)cos(2 * M_PI * share), (float)sin(2 * M_PI * share));
        return pack_colour(clamp_float(colour[0], 0, 1), clamp_float(colour[1], 0, 1),
                           clamp_float(colour[2], 0, 1));
    }
    float level = (float)share;
    tone_apply(look->tone, ramp_over((struct interval){0, 1}), &level, 1);
    return colormap_at(look->mode == MODE_SCALAR ? look->colormap : COLORMAP_GRAY, level);
}

static json_t *write_legend(const struct look *look)
{
    json_t *colours = json_array();
    for (int i = 0; i <= LEGEND_STEPS; i++)
        json_array_append_new(colours, write_colour(legend_colour(look, (double)i / LEGEND_STEPS)));
    return colours;
}

static const char *find_warning(const struct display *display)
{
    const struct layer *layer = &display->look.layers[0];
    double ends[2];
    if (!layer->subject.reading.is_log || display->look.layer_count > 1 ||
        !survey_read_extremes(&display->layers[0].survey, layer, ends))
        return NULL;
    if (ends[1] <= 0)
        return "The log scale shows nothing, because no value is above 0. Turn it off, or choose "
               "the magnitude.";
    return ends[0] < -0.01 * ends[1]
               ? "Negative values have no logarithm, so they take the lowest colour."
               : NULL;
}

static json_t *write_display(const struct display *display)
{
    static const char *const modes[] = {"scalar", "colour", "vector", "labels", "composite"};
    const struct look *look = &display->look;
    const struct subject *subject = &look->layers[0].subject;
    bool is_labels = look->mode == MODE_LABELS;
    return json_pack("{ss so sb so sf sb so* so* ss*}", "mode", modes[look->mode], "range",
                     is_labels ? json_pack("[ff]", 0.0, 1.0) : write_range(display, 0), "log",
                     subject->reading.is_log && !is_labels, "colours", write_legend(look), "aspect",
                     display->aspect, "difference", subject->is_difference, "missing",
                     display->meaning.has_missing ? write_colour(COLOUR_MISSING) : NULL, "classes",
                     is_labels && display->has_histogram
                         ? class_finder_lowest(&display->data_classes, MOST_DATA_CLASSES)
                         : NULL,
                     "warning",
                     !is_labels && display->has_histogram ? find_warning(display) : NULL);
}

static json_t *write_histogram(const struct display *display, int layer)
{
    if (!display->has_histogram)
        return NULL;
    return survey_read_histogram(&display->layers[layer].survey, &display->look.layers[layer]);
}

static json_t *write_channels(const struct display *display)
{
    json_t *channels = json_array();
    for (int i = 0; i < display->look.layer_count; i++) {
        const char *name = display->meaning.channels[i].name;
        json_t *label = name[0] ? json_string(name) : NULL;
        json_array_append_new(channels, json_pack("{so so so*}", "name",
                                                  label ? label : json_sprintf("Channel %d", i),
                                                  "range", write_range(display, i), "histogram",
                                                  write_histogram(display, i)));
    }
    return channels;
}

void display_report(const struct display *display, json_t *stats)
{
    if (!display->has_look)
        return;
    json_object_set_new(stats, "display", write_display(display));
    if (display->has_mask && display->has_histogram)
        json_object_set_new(stats, "labels",
                            class_finder_describe(&display->mask_classes, display->class_names));
    if (display->look.mode == MODE_COMPOSITE)
        json_object_set_new(stats, "channels", write_channels(display));
    else if (display->look.mode != MODE_LABELS && display->has_histogram)
        json_object_set_new(stats, "histogram", write_histogram(display, 0));
}
