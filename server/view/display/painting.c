/* Queues the kernels that paint each kind of look. */
#include "base/memory.h"
#include "view/display/label_set.h"
#include "view/display/state.h"

_Static_assert((int)COMPOSITE_MAX_CHANNELS <= PAINT_MAX_LAYERS, "each channel is a layer");

static struct image *image_of(const struct painting *painting, enum side side)
{
    return side == SIDE_PINNED ? painting->job->pinned : painting->job->data;
}

static bool launch(const struct painting *painting, const struct kernel *kernel, const void *args,
                   const struct target *target, struct error *error)
{
    return gpu_launch(painting->display->gpu, kernel, args, target->end_column,
                      target->picture.shape.height, error);
}

static enum transparency transparency_in(const struct painting *painting, enum side side,
                                         const struct field *field)
{
    bool may_have_alpha =
        painting->look.transparency != ALPHA_IGNORED && field->plane.shape.channels == 4;
    return may_have_alpha ? transparency_of(image_of(painting, side)) : ALPHA_IGNORED;
}

/* Gives one side of a layer at the picture's scale, and the layer's range. */
static bool see_layer(const struct painting *painting, int index, enum side side,
                      struct sight *sight, struct limits *limits, struct error *error)
{
    struct gpu *gpu = painting->display->gpu;
    struct layer_state *state = &painting->display->layers[index];
    const struct layer *layer = &painting->look.layers[index];
    const struct source *data = &painting->sources[index];
    struct source source = *data;
    if (!survey_limits(&state->survey, gpu, data, layer, limits, error) ||
        (side == SIDE_PINNED && !source_of_pinned(&state->converters[side], gpu, painting->job,
                                                  &painting->look, layer, data, &source, error)))
        return false;
    bool weighs_by_alpha = transparency_in(painting, side, &source.field) == ALPHA_IS_STRAIGHT;
    return scaler_take(&state->scalers[side], gpu, &source, &painting->framing, weighs_by_alpha,
                       sight, error);
}

static bool load_colormap(struct display *display, enum colormap colormap, struct error *error)
{
    if (display->colours.data && display->colormap == colormap)
        return true;
    unsigned colours[COLORMAP_SIZE];
    for (int i = 0; i < COLORMAP_SIZE; i++)
        colours[i] = colormap_at(colormap, (double)i / (COLORMAP_SIZE - 1));
    display->colormap = colormap;
    return gpu_buffer_reserve(display->gpu, &display->colours, sizeof colours, ON_DEVICE, error) &&
           gpu_buffer_write(display->gpu, &display->colours, colours, sizeof colours, error);
}

static bool paint_layer(const struct painting *painting, enum side side, struct target target,
                        struct error *error)
{
    const struct look *look = &painting->look;
    struct paint_args args = {target, .tone = look->tone, .is_vector = look->mode == MODE_VECTOR};
    if (!load_colormap(painting->display, look->colormap, error) ||
        !see_layer(painting, 0, side, &args.from, &args.limits, error))
        return false;
    struct shape shape = args.from.field.plane.shape;
    args.colormap = painting->display->colours.data;
    args.transparency = transparency_in(painting, side, &args.from.field);
    args.keeps_bytes = look_is_plain(look) && args.transparency == ALPHA_IGNORED &&
                       shape.type == SAMPLE_U8 && shape.channels >= 3;
    return launch(painting, paint_is_usual(&args) ? &paint_usual_kernel : &paint_kernel, &args,
                  &target, error);
}

static bool paint_composite(const struct painting *painting, enum side side, struct target target,
                            struct error *error)
{
    const struct look *look = &painting->look;
    struct composite_args args = {target, look->tone};
    for (int i = 0; i < look->layer_count; i++) {
        /* A hidden channel's range is reported too, so it is seen like the others. */
        struct composite_layer *layer = &args.layers[args.count];
        if (!see_layer(painting, i, side, &layer->from, &layer->limits, error))
            return false;
        memcpy(layer->colour, look->layers[i].colour, sizeof layer->colour);
        args.count += look->layers[i].is_visible;
    }
    return launch(painting, &composite_kernel, &args, &target, error);
}

static bool paint_labels(const struct painting *painting, enum side side, struct target target,
                         struct error *error)
{
    struct image *image = image_of(painting, side);
    struct labels_args args = {target};
    if (!operand_of(image, false, &args.from, error))
        return false;
    args.channel = MIN(painting->look.layers[0].subject.first_channel, image->true_channels - 1);
    framing_axes(&painting->framing, image->shape, 0, &args.x, &args.y);
    return launch(painting, &labels_kernel, &args, &target, error);
}

static struct image *mask_of(const struct painting *painting, enum side side)
{
    const struct display_job *job = painting->job;
    if (!job->values[DISPLAY_LABELS_VISIBLE].number[0])
        return NULL;
    return side == SIDE_PINNED ? job->pinned_mask.labels : job->mask.labels;
}

bool painting_has_mask(const struct painting *painting)
{
    return mask_of(painting, SIDE_DATA);
}

/* A thicker outline would hide too much of a mask that is not magnified. */
static int outline_width(const struct painting *painting, const struct image *mask)
{
    double magnification =
        painting->framing.data_width / painting->framing.step_x / mask->shape.width;
    return magnification >= 2 ? 2 : 1;
}

static bool paint_mask(const struct painting *painting, struct image *mask, struct target target,
                       struct error *error)
{
    const struct value *values = painting->job->values;
    const struct tiling *tiles = &mask->meaning.tiles;
    bool is_outline = values[DISPLAY_LABELS_OUTLINE].number[0];
    struct mask_args args = {
        target,
        .tile_width = tiles->count ? tiles->width : mask->shape.width,
        .tile_height = tiles->count ? tiles->height : mask->shape.height,
        .weight = is_outline ? MASK_SOLID
                             : (int)lround(values[DISPLAY_LABELS_OPACITY].number[0] * MASK_SOLID),
        .outline = is_outline ? outline_width(painting, mask) : 0,
        .paints_zero = values[DISPLAY_LABELS_ZERO].number[0],
    };
    framing_axes(&painting->framing, mask->shape, 0, &args.x, &args.y);
    return label_set_parse(values[DISPLAY_LABELS_HIDDEN].text, &args.hidden, error) &&
           operand_of(mask, false, &args.from, error) &&
           launch(painting, &mask_kernel, &args, &target, error);
}

static bool paint_data(const struct painting *painting, enum side side, struct target target,
                       struct error *error)
{
    switch (painting->look.mode) {
    case MODE_LABELS:
        return paint_labels(painting, side, target, error);
    case MODE_COMPOSITE:
        return paint_composite(painting, side, target, error);
    default:
        return paint_layer(painting, side, target, error);
    }
}

static bool paint_side(const struct painting *painting, enum side side, struct plane picture,
                       int end_column, struct error *error)
{
    const struct image *image = image_of(painting, side);
    struct target target = {
        .picture = picture,
        .data = painting->framing.area,
        .empty = framing_corner(&painting->framing, image->shape, empty_corner_of(image)),
        .first_row = painting->job->first_row,
        .end_column = end_column,
    };
    struct image *mask = mask_of(painting, side);
    return paint_data(painting, side, target, error) &&
           (!mask || paint_mask(painting, mask, target, error));
}

bool painting_paint(const struct painting *painting, struct error *error)
{
    struct display *display = painting->display;
    const struct display_job *job = painting->job;
    struct shape shape = {painting->framing.width, painting->framing.height, 4, SAMPLE_U8};
    struct plane picture;
    if (!image_reserve(display->gpu, &display->picture, shape, error) ||
        !image_plane(display->picture, ACCESS_WRITE, &picture, error))
        return false;
    display->picture->meaning = (struct meaning){.is_colour = true, .is_opaque = true};
    return paint_side(painting, SIDE_DATA, picture, shape.width, error) &&
           (!job->pinned || job->comparison != COMPARE_WIPE ||
            paint_side(painting, SIDE_PINNED, picture, wipe_column(job), error));
}
