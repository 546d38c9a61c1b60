#include "view/display/source.h"

#include <limits.h>

#include "base/memory.h"

void converter_release(struct converter *converter, struct gpu *gpu)
{
    for (int i = 0; i < FIELD_MAX_PLANES; i++)
        image_free(&converter->planes[i]);
    gpu_buffer_free(gpu, &converter->anchor);
    converter->done = (struct conversion){0};
}

struct corner empty_corner_of(const struct image *image)
{
    struct tiling tiles = image->meaning.tiles;
    if (tiles.count == 0 || tiles.count % tiles.columns == 0)
        return (struct corner){INT_MAX, INT_MAX};
    return (struct corner){tiles.count % tiles.columns * tiles.width,
                           tiles.count / tiles.columns * tiles.height};
}

bool operand_of(struct image *image, bool wants_colours, struct operand *operand,
                struct error *error)
{
    *operand = (struct operand){.factor = 1};
    if (!image->palette || !wants_colours) {
        operand->has_missing = image->meaning.has_missing;
        operand->missing = image->meaning.missing;
        return image_raster(image, &operand->raster, error);
    }
    struct plane colours;
    if (!image_plane(image, ACCESS_READ, &colours, error))
        return false;
    struct shape shape = colours.shape;
    operand->raster = (struct raster){colours.data,   ELEMENT_U8,    shape.width,    shape.height,
                                      shape.channels, colours.pitch, shape.channels, 1};
    return true;
}

static bool has_missing(const struct image *image)
{
    return image->meaning.has_missing && !image->palette;
}

static bool is_wide(const struct image *image)
{
    return element_is_wide(image->element) && !image->palette;
}

/* Whether each of the subject's channels is a plane by itself, as in a CHW tensor. */
static bool is_planar(const struct raster *raster, const struct subject *subject)
{
    enum element element = raster->element;
    int size = element_bytes(element);
    return (element == ELEMENT_F32 || element_sample_type(element) != SAMPLE_F32) &&
           subject->first_channel + subject->channel_count <= raster->channels &&
           raster->column_stride == size && raster->row_stride >= size * raster->width &&
           ((uintptr_t)raster->data | (uintptr_t)raster->channel_stride * (raster->channels > 1)) %
                   16 ==
               0;
}

/* Where a subject has been cut down to its own channels, one that stands alone is the first. */
static struct reading reading_of_planes(const struct subject *subject)
{
    struct reading reading = subject->reading;
    reading.quantity = reading.quantity <= READ_ALPHA ? READ_RED : reading.quantity;
    return reading;
}

static void read_planes(struct field *field, const struct raster *raster,
                        const struct subject *subject)
{
    field->plane = (struct plane){
        .shape = {raster->width, raster->height, 1, element_sample_type(raster->element)},
        .data = raster_address(raster, 0, 0, subject->first_channel),
        .pitch = raster->row_stride,
    };
    field->plane_count = subject->channel_count;
    for (int c = 1; c < subject->channel_count; c++)
        field->other_planes[c - 1] = raster_address(raster, 0, 0, subject->first_channel + c);
    field->reading = reading_of_planes(subject);
}

/* Leaves `source` with no planes if the image has to be converted. Transparent colours are always
 * read as a whole, since their means need the alpha beside them. */
static bool read_in_place(struct image *image, const struct look *look,
                          const struct subject *subject, struct source *source, struct error *error)
{
    struct field *field = &source->field;
    bool has_alpha = look->transparency != ALPHA_IGNORED && transparency_of(image) != ALPHA_IGNORED;
    if (!has_alpha && (is_wide(image) || has_missing(image) || element_is_complex(image->element)))
        return true;
    source->version = image->version;
    if (!has_alpha && image_has_raster(image) && !image->palette) {
        struct raster raster;
        if (!image_raster(image, &raster, error))
            return false;
        if (is_planar(&raster, subject)) {
            read_planes(field, &raster, subject);
            return true;
        }
    }
    if (look->mode == MODE_COMPOSITE && image->true_channels > 1)
        return true;
    field->plane_count = 1;
    field->reading = subject->reading;
    return image_plane(image, ACCESS_READ, &field->plane, error);
}

/* A length or a logarithm needs the true zero. A range that is known says which part matters. */
static void choose_origin(struct conversion *conversion, const struct layer *layer,
                          const struct image *data)
{
    const struct subject *subject = &layer->subject;
    const double *range = layer_known_range(layer);
    bool needs_zero = subject->reading.is_log || subject->reading.quantity == READ_LENGTH ||
                      subject->is_difference || !is_wide(data);
    conversion->has_origin = needs_zero || range;
    if (!needs_zero && range && fabs(range[0]) > 1024 * fabs(range[1] - range[0]))
        conversion->origin = range[0];
}

static bool has_doubles(const struct operand *operand)
{
    return element_part(operand->raster.element) == ELEMENT_F64;
}

static bool find_anchor(struct converter *converter, struct gpu *gpu,
                        const struct expression *expression, const struct conversion *conversion,
                        struct error *error)
{
    if (!gpu_buffer_reserve(gpu, &converter->anchor, sizeof(struct anchor_memory), ON_DEVICE,
                            error))
        return false;
    bool needs_scale = has_doubles(&expression->from) || has_doubles(&expression->less);
    struct anchor_args args = {
        .expression = *expression,
        .has_origin = conversion->has_origin,
        .origin = conversion->origin,
        .groups = needs_scale ? SCAN_GROUPS : 1,
        .memory = converter->anchor.data,
    };
    return gpu_launch(gpu, &anchor_kernel, &args, SCAN_WIDTH, args.groups, error);
}

static bool is_done(const struct converter *converter, const struct conversion *conversion)
{
    const struct conversion *done = &converter->done;
    return done->version == conversion->version &&
           done->other_version == conversion->other_version &&
           subjects_equal(&done->subject, &conversion->subject) &&
           done->has_origin == conversion->has_origin && done->origin == conversion->origin;
}

static bool run_conversion(struct converter *converter, struct gpu *gpu,
                           const struct expression *expression, const struct anchor *anchor,
                           struct error *error)
{
    const struct raster *grid = &expression->from.raster;
    struct shape shape = {grid->width, grid->height, 1, SAMPLE_F32};
    struct convert_args args = {.expression = *expression, .anchor = anchor};
    for (int c = 0; c < expression->channel_count; c++)
        if (!image_reserve(gpu, &converter->planes[c], shape, error) ||
            !image_plane(converter->planes[c], ACCESS_WRITE, &args.to[c], error))
            return false;
    return gpu_launch(gpu, &convert_kernel, &args, shape.width, shape.height, error);
}

static bool read_converted(struct converter *converter, const struct conversion *conversion,
                           struct source *source, struct error *error)
{
    struct field *field = &source->field;
    converter->done = *conversion;
    source->version = converter->planes[0]->version;
    field->plane_count = conversion->subject.channel_count;
    field->reading = reading_of_planes(&conversion->subject);
    for (int c = field->plane_count - 1; c >= 0; c--) {
        if (!image_plane(converter->planes[c], ACCESS_READ, &field->plane, error))
            return false;
        if (c > 0)
            field->other_planes[c - 1] = field->plane.data;
    }
    return true;
}

/* Frames are compared by value, unless both are colours that are ready to be shown. */
static double factor_of_pinned(const struct display_job *job)
{
    bool are_colours = job->data->meaning.is_colour && job->pinned->meaning.is_colour;
    return 1.0 / sample_scale((are_colours ? job->pinned : job->data)->shape.type);
}

static bool express(struct expression *expression, struct image *image, double factor,
                    const struct subject *subject, struct error *error)
{
    *expression = (struct expression){.first_channel = subject->first_channel,
                                      .channel_count = subject->channel_count,
                                      .part = subject->part};
    if (!operand_of(image, true, &expression->from, error))
        return false;
    expression->from.factor = factor;
    return true;
}

static bool convert_data(struct converter *converter, struct gpu *gpu,
                         const struct display_job *job, const struct layer *layer,
                         struct source *source, struct error *error)
{
    bool subtracts = layer->subject.is_difference;
    bool has_anchor = is_wide(job->data) || (subtracts && is_wide(job->pinned));
    struct conversion conversion = {job->data->version, subtracts ? job->pinned->version : 0,
                                    layer->subject};
    choose_origin(&conversion, layer, job->data);
    if (!is_done(converter, &conversion)) {
        struct expression expression;
        converter->done.version = 0;
        if (!express(&expression, job->data, 1 / layer->unit, &layer->subject, error) ||
            (subtracts && !operand_of(job->pinned, true, &expression.less, error)))
            return false;
        expression.subtracts = subtracts;
        expression.less.factor = subtracts ? factor_of_pinned(job) : 1;
        if ((has_anchor && !find_anchor(converter, gpu, &expression, &conversion, error)) ||
            !run_conversion(converter, gpu, &expression, has_anchor ? converter->anchor.data : NULL,
                            error))
            return false;
    }
    source->field.anchor = has_anchor ? converter->anchor.data : NULL;
    source->field.has_missing = has_missing(job->data) || (subtracts && has_missing(job->pinned));
    return read_converted(converter, &conversion, source, error);
}

bool source_of_data(struct converter *converter, struct gpu *gpu, const struct display_job *job,
                    const struct look *look, const struct layer *layer, struct source *source,
                    struct error *error)
{
    *source = (struct source){.field.empty = empty_corner_of(job->data)};
    if (!layer->subject.is_difference &&
        !read_in_place(job->data, look, &layer->subject, source, error))
        return false;
    if (source->field.plane_count == 0)
        return convert_data(converter, gpu, job, layer, source, error);
    converter_release(converter, gpu);
    return true;
}

bool source_of_pinned(struct converter *converter, struct gpu *gpu, const struct display_job *job,
                      const struct look *look, const struct layer *layer, const struct source *data,
                      struct source *source, struct error *error)
{
    struct image *pinned = job->pinned;
    const struct anchor *anchor = data->field.anchor;
    double factor = factor_of_pinned(job);
    *source = (struct source){.field = {.empty = empty_corner_of(pinned), .anchor = anchor}};
    if (!anchor && factor == 1.0 / sample_scale(pinned->shape.type) &&
        !read_in_place(pinned, look, &layer->subject, source, error))
        return false;
    if (source->field.plane_count > 0)
        return true;
    struct conversion conversion = {pinned->version, data->version, layer->subject};
    if (!is_done(converter, &conversion)) {
        struct expression expression;
        converter->done.version = 0;
        if (!express(&expression, pinned, factor, &layer->subject, error) ||
            !run_conversion(converter, gpu, &expression, anchor, error))
            return false;
    }
    source->field.has_missing = has_missing(pinned);
    return read_converted(converter, &conversion, source, error);
}
