/* Queues the kernels that paint each kind of look. */
#include "base/memory.h"
#include "kernels/display/labels.h"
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

static int label_channel(const struct painting *painting, const struct raster *raster)
{
    return MIN(painting->look.layers[0].subject.first_channel, raster->channels - 1);
}

static bool paint_labels(const struct painting *painting, enum side side, struct target target,
                         struct error *error)
{
    struct image *image = image_of(painting, side);
    struct labels_args args = {target};
    if (!operand_of(image, false, &args.from, error))
        return false;
    args.channel = label_channel(painting, &args.from.raster);
    framing_axes(&painting->framing, image->shape, 0, &args.x, &args.y);
    return launch(painting, &labels_kernel, &args, &target, error);
}

bool painting_sample_labels(const struct painting *painting, struct error *error)
{
    struct display *display = painting->display;
    struct sample_labels_args args;
    if (!gpu_buffer_reserve(display->gpu, &display->sampled_labels,
                            LABEL_SAMPLES * sizeof *args.labels, ON_HOST, error) ||
        !operand_of(painting->job->data, false, &args.from, error))
        return false;
    args.channel = label_channel(painting, &args.from.raster);
    args.labels = display->sampled_labels.data;
    return gpu_launch(display->gpu, &sample_labels_kernel, &args, LABEL_SAMPLES, 1, error);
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
    switch (painting->look.mode) {
    case MODE_LABELS:
        return paint_labels(painting, side, target, error);
    case MODE_COMPOSITE:
        return paint_composite(painting, side, target, error);
    default:
        return paint_layer(painting, side, target, error);
    }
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
