#include "view/display/look.h"

#include <float.h>

#include "base/memory.h"
#include "view/display/params.h"

static enum complex_part choose_part(enum channel_choice choice)
{
    if (choice >= CHOICE_REAL)
        return PART_REAL + (choice - CHOICE_REAL);
    return choice <= CHOICE_BLUE ? (enum complex_part)choice : PART_MAGNITUDE;
}

static enum quantity choose_quantity(enum channel_choice choice, const struct image *data)
{
    if (element_is_complex(data->element))
        return READ_RED;
    if (choice != CHOICE_ALL && choice <= CHOICE_MAGNITUDE)
        return READ_RED + (choice - CHOICE_RED);
    if (data->shape.channels == 1)
        return READ_RED;
    return data->shape.channels == 2 && !data->meaning.is_colour ? READ_LENGTH : READ_COLOURS;
}

static struct subject choose_subject(const struct display_job *job)
{
    enum channel_choice choice = (enum channel_choice)job->values[DISPLAY_CHANNEL].number[0];
    enum quantity quantity = choose_quantity(choice, job->data);
    bool is_difference = job->pinned && job->comparison == COMPARE_DIFFERENCE;
    bool is_one = quantity <= READ_ALPHA;
    return (struct subject){
        .first_channel = is_one ? (int)quantity : 0,
        .channel_count = is_one ? 1 : MIN(job->data->shape.channels, FIELD_MAX_PLANES),
        .reading = {quantity, .is_log = job->values[DISPLAY_LOG].number[0] && !is_difference},
        .part = choose_part(choice),
        .is_difference = is_difference,
    };
}

static enum mode choose_mode(const struct display_job *job, const struct subject *subject)
{
    enum quantity quantity = subject->reading.quantity;
    if (shows_composite(job->data, job->values))
        return MODE_COMPOSITE;
    if (shows_labels(job->data, job->values) && !subject->is_difference)
        return MODE_LABELS;
    if (quantity == READ_COLOURS)
        return MODE_COLOUR;
    bool is_asked_for_length = job->values[DISPLAY_CHANNEL].number[0] == CHOICE_MAGNITUDE;
    return quantity == READ_LENGTH && !is_asked_for_length && !subject->is_difference ? MODE_VECTOR
                                                                                      : MODE_SCALAR;
}

static void set_natural(struct layer *layer, double low, double high)
{
    layer->has_natural = true;
    layer->natural[0] = low;
    layer->natural[1] = high;
}

static void choose_natural_range(struct layer *layer, const struct look *look,
                                 const struct image *data)
{
    const struct meaning *meaning = &data->meaning;
    const struct channel_style *style = &meaning->channels[layer->subject.first_channel];
    const double *given = meaning->range;
    bool has_range = meaning->has_range && !data->palette; /* which would be that of the indices */
    bool is_ready = meaning->is_colour || meaning->is_linear_light ||
                    data->shape.type == SAMPLE_U8 || data->element == ELEMENT_BOOL;
    if (element_is_complex(data->element) && layer->subject.part == PART_PHASE)
        set_natural(layer, -M_PI, M_PI);
    else if (look->mode == MODE_COMPOSITE && style->has_range)
        set_natural(layer, style->range[0], style->range[1]);
    else if (has_range && look->mode == MODE_VECTOR) /* that range is the components' */
        set_natural(layer, 0, fmax(fabs(given[0]), fabs(given[1])));
    else if (has_range)
        set_natural(layer, given[0], given[1]);
    else if (is_ready && look->mode != MODE_COMPOSITE &&
             layer->subject.reading.quantity != READ_LENGTH)
        set_natural(layer, 0, layer->unit);
}

static enum range_rule choose_rule(const struct layer *layer, const struct look *look,
                                   const struct image *data)
{
    const struct subject *subject = &layer->subject;
    bool is_length = subject->reading.quantity == READ_LENGTH ||
                     (element_is_complex(data->element) && subject->part == PART_MAGNITUDE);
    if (subject->reading.is_log)
        return RANGE_AS_FOUND;
    if (is_length || subject->is_difference)
        return RANGE_FROM_ZERO;
    if (look->mode == MODE_COLOUR)
        return layer->unit == 1 ? RANGE_UNIT_IF_INSIDE : RANGE_AS_FOUND;
    return look->mode == MODE_SCALAR && look->colormap == COLORMAP_COOLWARM ? RANGE_ABOUT_ZERO
                                                                            : RANGE_AS_FOUND;
}

static bool may_be_classes(const struct layer *layer, const struct look *look,
                           const struct image *data)
{
    const struct subject *subject = &layer->subject;
    bool is_plain_value = look->mode == MODE_SCALAR && subject->reading.quantity == READ_RED &&
                          !subject->reading.is_log && !subject->is_difference;
    return is_plain_value && data->true_channels == 1 && !data->palette &&
           !data->meaning.has_range &&
           (data->element == ELEMENT_U8 || (element_is_integer(data->element) &&
                                            !layer->has_natural && layer->rule == RANGE_AS_FOUND));
}

static void keep_width(double range[2])
{
    range[1] = fabs(range[1] - range[0]);
    range[0] = 0;
}

/* `range` is the parameter with the range by hand. The next one says whether it is automatic. */
static struct layer choose_layer(const struct look *look, const struct image *data,
                                 struct subject subject, const struct value *range)
{
    struct layer layer = {
        .subject = subject,
        .unit = sample_scale(data->shape.type),
        .is_automatic = range[1].number[0] != 0,
        .by_hand = {range[0].number[0], range[0].number[1]},
        .is_visible = true,
    };
    choose_natural_range(&layer, look, data);
    layer.rule = choose_rule(&layer, look, data);
    layer.may_be_classes = may_be_classes(&layer, look, data);
    layer.has_natural &= !layer.may_be_classes;
    if (subject.is_difference) {
        keep_width(layer.natural);
        keep_width(layer.by_hand);
    }
    return layer;
}

/* display.range, where it is set by hand, goes for the channels that have none of their own. */
static void choose_channels(struct look *look, const struct display_job *job,
                            struct subject subject)
{
    look->layer_count = job->data->true_channels;
    subject.channel_count = 1;
    subject.reading.quantity = READ_RED;
    for (int c = 0; c < look->layer_count; c++) {
        const struct value *own = &job->values[DISPLAY_OF_CHANNEL(c, 0)];
        const struct value *range =
            own[CHANNEL_AUTO].number[0] ? &job->values[DISPLAY_RANGE] : &own[CHANNEL_RANGE];
        subject.first_channel = c;
        struct layer *layer = &look->layers[c];
        *layer = choose_layer(look, job->data, subject, range);
        layer->is_visible = own[CHANNEL_VISIBLE].number[0];
        for (int i = 0; i < 3; i++)
            layer->colour[i] = (float)own[CHANNEL_COLOR].number[i];
    }
}

enum transparency transparency_of(const struct image *image)
{
    if (image->shape.channels != 4 || (image->meaning.is_opaque && !image->palette))
        return ALPHA_IGNORED;
    return image->meaning.is_premultiplied ? ALPHA_IS_PREMULTIPLIED : ALPHA_IS_STRAIGHT;
}

struct look look_choose(const struct display_job *job)
{
    const struct value *values = job->values;
    const struct meaning *meaning = &job->data->meaning;
    struct subject subject = choose_subject(job);
    enum colormap colormap = (enum colormap)values[DISPLAY_COLORMAP].number[0];
    bool shows_values = !subject.is_difference && !job->data->palette;
    struct look look = {
        .mode = choose_mode(job, &subject),
        .colormap = colormap == COLORMAP_LABELS ? COLORMAP_GRAY : colormap,
        .tone = {.gain = (float)exp2(values[DISPLAY_EXPOSURE].number[0]),
                 .is_linear_light = shows_values && meaning->is_linear_light &&
                                    !subject.reading.is_log &&
                                    subject.reading.quantity != READ_ALPHA,
                 .power = (float)(1 / values[DISPLAY_GAMMA].number[0]),
                 .is_inverted = shows_values && meaning->is_min_white},
        .layer_count = 1,
    };
    if (look.mode == MODE_COLOUR && !subject.is_difference)
        look.transparency = transparency_of(job->data);
    if (look.mode == MODE_COMPOSITE)
        choose_channels(&look, job, subject);
    else
        look.layers[0] = choose_layer(&look, job->data, subject, &values[DISPLAY_RANGE]);
    return look;
}

bool look_is_plain(const struct look *look)
{
    const struct layer *layer = &look->layers[0];
    const double *range = layer_known_range(layer);
    struct tone tone = look->tone;
    return look->mode == MODE_COLOUR && !layer->subject.reading.is_log && tone.gain == 1 &&
           tone.power == 1 && !tone.is_linear_light && !tone.is_inverted && range &&
           range[0] == 0 && range[1] == layer->unit;
}

bool subjects_equal(const struct subject *a, const struct subject *b)
{
    return a->first_channel == b->first_channel && a->channel_count == b->channel_count &&
           a->reading.quantity == b->reading.quantity && a->reading.is_log == b->reading.is_log &&
           a->part == b->part && a->is_difference == b->is_difference;
}

const double *layer_known_range(const struct layer *layer)
{
    return !layer->is_automatic ? layer->by_hand : layer->has_natural ? layer->natural : NULL;
}

struct limits layer_to_limits(const struct layer *layer, const double range[2],
                              const struct anchor *anchor)
{
    /* A log scale cannot reach zero. It starts at the first integer, or four decades down. */
    double top = fmax(range[0], range[1]);
    double least = layer->unit > 1 && top > 1 ? 1 : top > 0 ? top * 1e-4 : FLT_MIN;
    struct limits limits = {.anchor = anchor, .is_log = layer->subject.reading.is_log};
    for (int i = 0; i < 2; i++)
        limits.ends[i] = limits.is_log ? log2((range[i] > 0 ? range[i] : least) / layer->unit)
                                       : range[i] / layer->unit;
    limits.given =
        (struct interval){saturate_double(limits.ends[0]), saturate_double(limits.ends[1])};
    return limits;
}

void layer_from_found(const struct layer *layer, struct found_range found, bool is_log,
                      double range[2])
{
    const double ends[2] = {found.interval.low, found.interval.high};
    struct anchor anchor = found.anchor;
    for (int i = 0; i < 2; i++) {
        bool is_zero = ends[i] == anchor_apply(anchor, 0, false);
        double value = is_log    ? exp2(ends[i] - anchor.exponent)
                       : is_zero ? 0
                                 : anchor.origin + ldexp(ends[i], -anchor.exponent);
        range[i] = fmax(-DBL_MAX, fmin(value * layer->unit, DBL_MAX));
        if (layer->unit > 1 && range[i] >= 1) /* hides the rounding of integers to 0..1 and back */
            range[i] = round(range[i] * 100) / 100;
    }
}
