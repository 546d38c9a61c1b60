#include "view/display/survey.h"

#include "base/memory.h"

/* What the kernels tell the host. */
struct report {
    struct found_range range, extremes;
};

static struct report *report_of(const struct survey *survey)
{
    return survey->report.data;
}

void survey_release(struct survey *survey, struct gpu *gpu)
{
    gpu_buffer_free(gpu, &survey->memory);
    gpu_buffer_free(gpu, &survey->report);
    gpu_buffer_free(gpu, &survey->histogram);
}

static bool reserve(struct survey *survey, struct gpu *gpu, struct error *error)
{
    return gpu_buffer_reserve(gpu, &survey->memory, sizeof(struct survey_memory), ON_DEVICE,
                              error) &&
           gpu_buffer_reserve(gpu, &survey->report, sizeof(struct report), ON_HOST, error);
}

bool survey_inherit(struct survey *survey, struct gpu *gpu, const struct survey *other,
                    struct error *error)
{
    if (other->ranged_version == 0)
        return true;
    survey->basis = other->basis;
    const struct found_range *range = &report_of(other)->range;
    return reserve(survey, gpu, error) &&
           gpu_buffer_write(gpu, &survey->memory, range, sizeof *range, error);
}

/* Small data gets smaller groups, since a median needs several. */
static void choose_groups(struct range_args *args, struct shape shape)
{
    int pixels = shape.width * shape.height;
    int full_groups = (pixels + RANGE_MAX_GROUP_SIZE - 1) / RANGE_MAX_GROUP_SIZE;
    args->groups = clamp_int(full_groups, clamp_int(pixels / 16, 1, 16), RANGE_MAX_GROUPS);
    args->group_size = MIN((pixels + args->groups - 1) / args->groups, RANGE_MAX_GROUP_SIZE);
}

static bool launch_range(struct survey *survey, struct gpu *gpu, const struct field *field,
                         const struct layer *layer, bool continues, struct error *error)
{
    struct range_args args = {
        .from = *field,
        .rule = layer->rule,
        .continues = continues,
        .memory = survey->memory.data,
        .report = &report_of(survey)->range,
    };
    choose_groups(&args, field->plane.shape);
    int groups = gpu_info(gpu)->backend == BACKEND_CUDA ? SCAN_GROUPS : CLASSES_CPU_GROUPS;
    struct classes_args classes = {*field, (float)layer->unit, groups, args.memory, args.report};
    bool is_photo_or_mask = layer->may_be_classes && layer->unit == UINT8_MAX;
    return (is_photo_or_mask || gpu_launch(gpu, &range_kernel, &args, 1, args.groups, error)) &&
           (!layer->may_be_classes ||
            gpu_launch(gpu, &classes_kernel, &classes, CLASSES_WIDTH, groups, error));
}

static bool bases_equal(const struct range_basis *a, const struct range_basis *b)
{
    return subjects_equal(&a->subject, &b->subject) && a->width == b->width &&
           a->height == b->height && a->unit == b->unit && a->has_anchor == b->has_anchor &&
           a->rule == b->rule;
}

static bool automatic_limits(struct survey *survey, struct gpu *gpu, const struct source *source,
                             const struct layer *layer, struct limits *limits, struct error *error)
{
    const struct field *field = &source->field;
    if (layer->has_natural) {
        *limits = layer_to_limits(layer, layer->natural, field->anchor);
        return true;
    }
    struct range_basis basis = {layer->subject, field->plane.shape.width, field->plane.shape.height,
                                layer->unit,    field->anchor != NULL,    layer->rule};
    bool continues = bases_equal(&survey->basis, &basis);
    if (!continues || survey->ranged_version != source->version) {
        if (!reserve(survey, gpu, error) ||
            !launch_range(survey, gpu, field, layer, continues, error))
            return false;
        survey->basis = basis;
        survey->ranged_version = source->version;
        survey->counted_version = 0;
    }
    struct survey_memory *memory = survey->memory.data;
    *limits = (struct limits){.found = &memory->range.interval};
    return true;
}

bool survey_limits(struct survey *survey, struct gpu *gpu, const struct source *source,
                   const struct layer *layer, struct limits *limits, struct error *error)
{
    if (layer->is_automatic)
        return automatic_limits(survey, gpu, source, layer, limits, error);
    *limits = layer_to_limits(layer, layer->by_hand, source->field.anchor);
    return true;
}

static bool limits_equal(const struct limits *a, const struct limits *b)
{
    return a->found == b->found && a->ends[0] == b->ends[0] && a->ends[1] == b->ends[1];
}

/* The histogram of bytes spans them all already. */
static bool find_extremes(struct survey *survey, struct gpu *gpu, const struct source *source,
                          const struct layer *layer, struct error *error)
{
    survey->has_extremes = layer->unit != UINT8_MAX;
    struct extremes_args args = {source->field, survey->memory.data, &report_of(survey)->extremes};
    return !survey->has_extremes ||
           gpu_launch(gpu, &extremes_kernel, &args, SCAN_WIDTH, SCAN_GROUPS, error);
}

bool survey_histogram(struct survey *survey, struct gpu *gpu, const struct source *source,
                      const struct layer *layer, struct error *error)
{
    struct shape shape = source->field.plane.shape;
    struct histogram_args args = {
        .from = source->field,
        .samples = MIN(shape.width * shape.height, HISTOGRAM_MAX_SAMPLES),
    };
    if (!reserve(survey, gpu, error) ||
        !gpu_buffer_reserve(gpu, &survey->histogram, sizeof(struct histogram), ON_HOST, error) ||
        !automatic_limits(survey, gpu, source, layer, &args.limits[0], error) ||
        !survey_limits(survey, gpu, source, layer, &args.limits[1], error))
        return false;
    args.report = survey->histogram.data;
    bool is_same_data = survey->counted_version == source->version &&
                        subjects_equal(&survey->counted_subject, &layer->subject);
    if (is_same_data && limits_equal(&survey->counted_limits[0], &args.limits[0]) &&
        limits_equal(&survey->counted_limits[1], &args.limits[1]))
        return true;
    if ((!is_same_data && !find_extremes(survey, gpu, source, layer, error)) ||
        !gpu_launch(gpu, &histogram_kernel, &args, 1, HISTOGRAM_PARTS, error))
        return false;
    survey->counted_version = source->version;
    survey->counted_subject = layer->subject;
    memcpy(survey->counted_limits, args.limits, sizeof args.limits);
    return true;
}

void survey_read_range(const struct survey *survey, const struct layer *layer, double range[2])
{
    const double *known = layer_known_range(layer);
    if (known)
        memcpy(range, known, 2 * sizeof *range);
    else
        layer_from_found(layer, report_of(survey)->range, layer->subject.reading.is_log, range);
}

bool survey_read_extremes(const struct survey *survey, const struct layer *layer,
                          double extremes[2])
{
    struct found_range found = report_of(survey)->extremes;
    layer_from_found(layer, found, false, extremes);
    return survey->has_extremes && found.interval.low <= found.interval.high;
}

json_t *survey_read_histogram(const struct survey *survey, const struct layer *layer)
{
    const struct histogram *histogram = survey->histogram.data;
    json_t *channels = json_array();
    for (int c = 0; c < reading_count(layer->subject.reading); c++) {
        json_t *counts = json_array();
        for (int bin = 0; bin < HISTOGRAM_BINS; bin++) {
            json_int_t count = 0;
            for (int part = 0; part < HISTOGRAM_PARTS; part++)
                count += histogram->parts[part].counts[c][bin];
            json_array_append_new(counts, json_integer(count));
        }
        json_array_append_new(channels, counts);
    }
    double ends[2];
    layer_from_found(layer, histogram->bins, layer->subject.reading.is_log, ends);
    json_t *json = json_pack("{sf sf so}", "low", ends[0], "high", ends[1], "counts", channels);
    if (survey_read_extremes(survey, layer, ends))
        json_object_update_new(json, json_pack("{sf sf}", "min", ends[0], "max", ends[1]));
    return json;
}
