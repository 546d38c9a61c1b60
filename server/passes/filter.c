/* Runs the filters of kernels/filters as passes. */
#include <string.h>

#include "base/memory.h"
#include "kernels/filters/doubles.h"
#include "passes/passes.h"
#include "passes/tilewise.h"

#define FILTERS(X) X(blur) X(sharpen) X(median) X(edges) X(derivatives) X(debayer)

#define X(name) extern const struct filter name##_filter;
FILTERS(X)
#undef X

#define X(name) &name##_filter,
static const struct filter *const filters[] = {FILTERS(X)};
#undef X

struct filter_pass {
    struct pass pass;
    const struct filter *filter;
    struct gpu *gpu;
    const struct value *values; /* of the present run */
    struct tilewise tilewise;
    struct gpu_buffer scratch;
    struct image *converted; /* the input, where the filter cannot read it as it is */
    double top_level;        /* of the last input, in stored values; 0 if it is not known */
};

static struct shape result_shape(enum filter_result result, struct shape input)
{
    if (result == RESULT_VECTOR)
        return (struct shape){input.width, input.height, 2, SAMPLE_F32};
    if (result == RESULT_COLOUR)
        input.channels = 3;
    return input;
}

/* Pixels keep their places, whatever becomes of their values. */
static struct meaning places_of(const struct meaning *old)
{
    return (struct meaning){.is_opaque = true,
                            .missing = NAN,
                            .spacing = {old->spacing[0], old->spacing[1]},
                            .tiles = old->tiles,
                            .slice = old->slice};
}

static void scale_ranges(struct meaning *meaning, double factor)
{
    for (int i = 0; i < 2; i++) {
        meaning->range[i] *= factor;
        for (int c = 0; c < COMPOSITE_MAX_CHANNELS; c++)
            meaning->channels[c].range[i] *= factor;
    }
}

/* `factor` takes the input's stored values to the result's. */
static struct meaning result_meaning(enum filter_result result, const struct image *input,
                                     double factor)
{
    if (result == RESULT_VECTOR)
        return places_of(&input->meaning);
    struct meaning meaning = input->meaning;
    meaning.is_opaque |= input->shape.channels < 4 || result == RESULT_COLOUR;
    scale_ranges(&meaning, factor);
    if (result != RESULT_LIKE_INPUT) {
        meaning.bayer = BAYER_NONE;
        meaning.is_min_white = false;
    }
    if (result == RESULT_CONTRAST) {
        meaning.has_range = false;
        for (int c = 0; c < COMPOSITE_MAX_CHANNELS; c++)
            meaning.channels[c].has_range = false;
    }
    return meaning;
}

/* Gives floats with NaN where there is no data, so that the mark does not pass for a value. */
static struct image *mark_gaps(struct filter_pass *self, struct image *input, struct error *error)
{
    struct shape shape = input->shape;
    shape.type = SAMPLE_F32;
    struct narrow_args args = {.marks_gaps = true, .missing = input->meaning.missing};
    if (!image_raster(input, &args.from, error) ||
        !image_reserve(self->gpu, &self->converted, shape, error) ||
        !image_plane(self->converted, ACCESS_WRITE, &args.to, error) ||
        !gpu_launch(self->gpu, &narrow_kernel, &args, shape.width, shape.height, error))
        return NULL;
    struct meaning *meaning = &self->converted->meaning;
    *meaning = input->meaning;
    meaning->missing = NAN;
    if (meaning->is_colour) {
        meaning->is_colour = false;
        meaning->has_range = true;
        meaning->range[0] = 0, meaning->range[1] = sample_scale(input->shape.type);
    }
    return self->converted;
}

/* The fourth channel of a picture is alpha, or padding. That of a composite is data. */
static int count_colour_channels(const struct image *image)
{
    return image->meaning.is_composite ? RASTER_MAX_CHANNELS : 3;
}

static float white_of(const struct image *image)
{
    const struct meaning *meaning = &image->meaning;
    bool is_given = meaning->has_range && meaning->range[1] > 0;
    return is_given ? (float)meaning->range[1] / sample_scale(image->shape.type) : 1;
}

static void note_top_level(struct filter_pass *self, const struct image *input)
{
    double scale = sample_scale(input->shape.type);
    double top = input->meaning.has_range || scale > 1 ? round(white_of(input) * scale) : 0;
    self->pass.has_new_params |= top != self->top_level;
    self->top_level = top;
}

static void fit_levels(struct pass *pass, UNUSED const struct pass_run *run, struct param *params)
{
    const struct filter_pass *self = (struct filter_pass *)pass;
    for (int i = 0; i < pass->params.count; i++)
        if (self->filter->params[i].is_level && self->top_level > 0)
            params[i].max[0] = MIN(params[i].max[0], self->top_level);
}

static bool launch_steps(struct gpu *gpu, const struct kernel *const *steps, const void *args,
                         struct shape size, struct error *error)
{
    for (int i = 0; i < FILTER_MAX_STEPS && steps[i]; i++)
        if (!gpu_launch(gpu, steps[i], args, size.width, size.height, error))
            return false;
    return true;
}

static bool filter_floats(struct filter_pass *self, struct image *input, struct image **output,
                          struct error *error)
{
    const struct filter *filter = self->filter;
    bool has_gaps = input->meaning.has_missing && !input->palette;
    if (has_gaps && !(input = mark_gaps(self, input, error)))
        return false;
    struct shape from = input->shape, to = result_shape(filter->result, from);
    if (self->pass.format.channels > 0) {
        to.channels = self->pass.format.channels;
        to.type = self->pass.format.type;
    }
    struct filter_args args = {.mosaic = (int)input->meaning.bayer,
                               .white = white_of(input),
                               .colour_channels = count_colour_channels(input)};
    for (int i = 0; i < self->pass.params.count; i++)
        args.param[i] = (float)self->values[i].number[0];
    size_t scratch_size =
        sizeof(float) * FILTER_SCRATCH_PITCH(from.width) * from.height * from.channels;
    if (!image_reserve(self->gpu, output, to, error) ||
        !image_plane(input, ACCESS_READ, &args.from, error) ||
        !image_plane(*output, ACCESS_WRITE, &args.to, error) ||
        (filter->steps[1] &&
         !gpu_buffer_reserve(self->gpu, &self->scratch, scratch_size, ON_DEVICE, error)))
        return false;
    args.scratch = self->scratch.data;
    if (filter->prepare)
        filter->prepare(&args);
    (*output)->meaning =
        result_meaning(filter->result, input, sample_scale(to.type) / sample_scale(from.type));
    (*output)->meaning.has_missing = has_gaps;
    return launch_steps(self->gpu, filter->steps, &args, from, error);
}

/* The input's true samples as doubles, with NaN where there is no data. */
static bool read_doubles(struct filter_pass *self, struct image *input, struct raster *doubles,
                         struct error *error)
{
    struct to_doubles_args args = {.missing = input->meaning.missing,
                                   .has_missing = input->meaning.has_missing};
    if (!image_raster(input, &args.from, error))
        return false;
    *doubles = args.from;
    if (input->element == ELEMENT_F64 && !args.has_missing)
        return true;
    doubles->element = ELEMENT_F64;
    doubles->channels = element_is_complex(input->element) ? 2 : input->true_channels;
    if (!image_write_raster(self->gpu, &self->converted, doubles, error))
        return false;
    args.to = *doubles;
    return gpu_launch(self->gpu, &to_doubles_kernel, &args, args.to.width, args.to.height, error);
}

static bool filter_doubles(struct filter_pass *self, struct image *input, struct image **output,
                           struct error *error)
{
    const struct filter *filter = self->filter;
    struct doubles_args args = {.colour_channels = count_colour_channels(input)};
    for (int i = 0; i < self->pass.params.count; i++)
        args.param[i] = self->values[i].number[0];
    if (!read_doubles(self, input, &args.from, error))
        return false;
    args.to = args.from;
    args.to.channels =
        result_shape(filter->result, (struct shape){.channels = args.from.channels}).channels;
    if (!image_write_raster(self->gpu, output, &args.to, error) ||
        (filter->double_steps[1] &&
         !gpu_buffer_reserve(self->gpu, &self->scratch, args.to.row_stride * args.to.height,
                             ON_DEVICE, error)))
        return false;
    args.scratch = args.to;
    args.scratch.data = self->scratch.data;
    if (filter->prepare_doubles)
        filter->prepare_doubles(&args);
    struct meaning *meaning = &(*output)->meaning;
    *meaning = result_meaning(filter->result, input, 1);
    meaning->has_missing = input->meaning.has_missing;
    meaning->missing = NAN;
    return launch_steps(self->gpu, filter->double_steps, &args, input->shape, error);
}

static bool filter_picture(void *context, struct image *input, struct image **output,
                           struct error *error)
{
    struct filter_pass *self = context;
    const struct filter *filter = self->filter;
    bool keeps_channels = filter->result == RESULT_LIKE_INPUT || filter->result == RESULT_CONTRAST;
    bool fits_floats = input->palette || !(element_is_wide(input->element) ||
                                           (keeps_channels && input->true_channels > 4));
    if (fits_floats)
        return filter_floats(self, input, output, error);
    if (filter->double_steps[0] && self->pass.format.channels == 0)
        return filter_doubles(self, input, output, error);
    pass_note_narrowing(&self->pass, filter->name, input);
    return filter_floats(self, input, output, error);
}

static bool run_filter(struct pass *pass, const struct pass_run *run, struct error *error)
{
    struct filter_pass *self = (struct filter_pass *)pass;
    const char *name = self->filter->name;
    struct image *input = run->inputs[0];
    if (!input)
        return FAIL(error, ERROR_BAD_REQUEST,
                    "%s has no image to work on: put it after a source, as in SOURCE --then %s",
                    name, name);
    json_array_clear(pass->notices);
    note_top_level(self, input);
    self->values = run->values;
    return tilewise_run(&self->tilewise, self->gpu, input, &run->outputs[0], error);
}

static void close_filter(struct pass *pass)
{
    struct filter_pass *self = (struct filter_pass *)pass;
    tilewise_release(&self->tilewise);
    image_free(&self->converted);
    if (self->scratch.data)
        gpu_buffer_free(self->gpu, &self->scratch);
}

static bool declare_params(struct pass *pass, const struct filter *filter, struct error *error)
{
    for (int i = 0; i < FILTER_MAX_PARAMS && filter->params[i].name; i++) {
        const struct filter_param *from = &filter->params[i];
        struct param param = {
            .type = from->options ? PARAM_ENUM : PARAM_FLOAT,
            .initial.number = {from->initial},
            .min = {from->min},
            .max = {from->max},
            .options = from->options,
        };
        text_print(param.name, sizeof param.name, "%s", from->name);
        if (!param_list_add(&pass->params, &param, 1, error))
            return false;
    }
    return true;
}

const char *render_filter_name(int index)
{
    return index >= 0 && index < COUNT_OF(filters) ? filters[index]->name : NULL;
}

struct pass *render_open_filter(const struct pass_spec *spec, struct error *error)
{
    int index = 0;
    while (index < COUNT_OF(filters) && strcmp(filters[index]->name, spec->path) != 0)
        index++;
    if (index == COUNT_OF(filters)) {
        error_set(error, ERROR_NOT_FOUND, "there is no built-in pass named %s", spec->path);
        return NULL;
    }
    static const struct pass_ops ops = {
        .run = run_filter, .fit_params = fit_levels, .close = close_filter};
    struct filter_pass *self = pass_create(&ops, sizeof *self);
    self->filter = filters[index];
    self->gpu = spec->gpu;
    self->tilewise = (struct tilewise){filter_picture, self};
    if (pass_add_input(&self->pass, "inputImage", error) &&
        declare_params(&self->pass, self->filter, error))
        return &self->pass;
    pass_close(&self->pass);
    return NULL;
}
