#include "view/display/params.h"

#include "base/memory.h"
#include "view/display/colormap.h"
#include "view/display/label_set.h"

static const char *const all_choices[] = {"all",       "red",  "green", "blue",  "alpha",
                                          "magnitude", "real", "imag",  "phase", NULL};
static const char *const real_choices[] = {"all",   "red",       "green", "blue",
                                           "alpha", "magnitude", NULL};
static const char *const complex_choices[] = {"magnitude", "real", "imag", "phase", NULL};

// clang-format off
#define CHANNEL_PARAMS(n, red, green, blue) \
    {"channel" #n ".range", "Range", PARAM_VEC2, .initial.number = {0, 1}, .is_hidden = true}, \
    {"channel" #n ".auto", "Automatic range", PARAM_BOOL, .initial.number = {1}, .is_hidden = true}, \
    {"channel" #n ".color", "Colour", PARAM_COLOR, .initial.number = {red, green, blue, 1}, .is_hidden = true}, \
    {"channel" #n ".visible", "Visible", PARAM_BOOL, .initial.number = {1}, .is_hidden = true}

#define OVERLAY_SWITCH(name, label, is_on) \
    {name, label, PARAM_BOOL, .initial.number = {is_on}, .is_hidden = true}
// clang-format on

const struct param display_params[] = {
    [DISPLAY_RANGE] = {"display.range", "Range", PARAM_VEC2, .initial.number = {0, 1}},
    [DISPLAY_AUTO] = {"display.auto", "Automatic range", PARAM_BOOL, .initial.number = {1}},
    [DISPLAY_LOG] = {"display.log", "Log scale", .type = PARAM_BOOL},
    [DISPLAY_CHANNEL] = {"display.channel", "Channel", PARAM_ENUM, .options = all_choices},
    [DISPLAY_COLORMAP] = {"display.colormap", "Colour map", PARAM_ENUM, .options = colormap_names},
    [DISPLAY_EXPOSURE] = {"display.exposure", "Exposure", PARAM_FLOAT, .min = {-16}, .max = {16}},
    [DISPLAY_GAMMA] = {"display.gamma", "Gamma", PARAM_FLOAT, .initial.number = {1}, .min = {0.1},
                       .max = {5}},
    [DISPLAY_ZOOM] = {"view.zoom", "Zoom", PARAM_FLOAT, .initial.number = {1}, .min = {0.125},
                      .max = {16384}},
    [DISPLAY_CENTER] = {"view.center", "Centre", PARAM_VEC2, .initial.number = {0.5, 0.5},
                        .max = {1, 1}},
    [DISPLAY_LABELS_VISIBLE] = OVERLAY_SWITCH("labels.visible", "Mask", true),
    [DISPLAY_LABELS_OUTLINE] = OVERLAY_SWITCH("labels.outline", "Outline", false),
    [DISPLAY_LABELS_OPACITY] = {"labels.opacity", "Opacity", PARAM_FLOAT, .initial.number = {0.5},
                                .max = {1}, .is_hidden = true},
    [DISPLAY_LABELS_HIDDEN] = {"labels.hidden", "Hidden classes", PARAM_TEXT, .is_hidden = true,
                               .check = label_set_check},
    [DISPLAY_LABELS_ZERO] = OVERLAY_SWITCH("labels.zero", "Paint class 0", false),
    [DISPLAY_BOXES_VISIBLE] = OVERLAY_SWITCH("boxes.visible", "Boxes", true),
    [DISPLAY_BOXES_NAMES] = OVERLAY_SWITCH("boxes.names", "Box names", true),
    [DISPLAY_MARKS_VISIBLE] = OVERLAY_SWITCH("marks.visible", "Marks", true),
    [DISPLAY_CAPTION_VISIBLE] = OVERLAY_SWITCH("caption.visible", "Caption", true),
    CHANNEL_PARAMS(0, 1, 0, 0),
    CHANNEL_PARAMS(1, 0, 1, 0),
    CHANNEL_PARAMS(2, 0, 0.4, 1),
    CHANNEL_PARAMS(3, 1, 0, 1),
    CHANNEL_PARAMS(4, 0, 1, 1),
    CHANNEL_PARAMS(5, 1, 1, 0),
    CHANNEL_PARAMS(6, 1, 0.5, 0),
    CHANNEL_PARAMS(7, 1, 1, 1),
};

const int display_param_count = COUNT_OF(display_params);
_Static_assert(COUNT_OF(display_params) == DISPLAY_PARAM_COUNT, "each channel has its parameters");

bool shows_composite(const struct image *data, const struct value *values)
{
    return data->meaning.is_composite && !data->palette &&
           (element_is_complex(data->element) || values[DISPLAY_CHANNEL].number[0] == CHOICE_ALL);
}

bool shows_labels(const struct image *data, const struct value *values)
{
    enum channel_choice choice = (enum channel_choice)values[DISPLAY_CHANNEL].number[0];
    bool is_one_channel = data->true_channels == 1 ? choice != CHOICE_MAGNITUDE
                                                   : choice >= CHOICE_RED && choice <= CHOICE_ALPHA;
    return values[DISPLAY_COLORMAP].number[0] == COLORMAP_LABELS && is_one_channel &&
           !element_is_complex(data->element) && !shows_composite(data, values);
}

/* One channel is white. Two are green and magenta, which stay apart for the colour-blind. */
static uint32_t first_colour(const struct image *data, int channel)
{
    enum { WHITE = 0xffffff, GREEN = 0x00ff00, MAGENTA = 0xff00ff };
    uint32_t given = data->meaning.channels[channel].colour;
    if (given || data->true_channels > 2)
        return given;
    return data->true_channels == 1 ? WHITE : channel == 0 ? GREEN : MAGENTA;
}

void display_fit_params(const struct image *data, const struct value *values, struct param *params)
{
    params[DISPLAY_CHANNEL].options =
        element_is_complex(data->element) ? complex_choices : real_choices;
    static const enum display_param of_levels[] = {DISPLAY_RANGE, DISPLAY_AUTO, DISPLAY_LOG,
                                                   DISPLAY_EXPOSURE, DISPLAY_GAMMA};
    for (int i = 0; i < COUNT_OF(of_levels); i++)
        params[of_levels[i]].is_hidden = shows_labels(data, values);
    if (!shows_composite(data, values))
        return;
    params[DISPLAY_COLORMAP].is_hidden = true;
    for (int channel = 0; channel < data->true_channels; channel++) {
        struct param *own = &params[DISPLAY_OF_CHANNEL(channel, 0)];
        uint32_t colour = first_colour(data, channel);
        for (int i = 0; i < CHANNEL_PARAM_COUNT; i++)
            own[i].is_hidden = false;
        for (int c = 0; c < 3 && colour; c++)
            own[CHANNEL_COLOR].initial.number[c] = (colour >> 8 * c & 0xff) / 255.0;
    }
}
