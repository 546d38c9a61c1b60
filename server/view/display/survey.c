#include "view/display/survey.h"

#include "base/memory.h"

void survey_release(struct survey *survey, struct gpu *gpu)
{
    gpu_buffer_free(gpu, &survey->memory);
    gpu_buffer_free(gpu, &survey->report);
    gpu_buffer_free(gpu, &survey->parts);
}

/* Small data gets smaller groups, since a median needs several. */
static void choose_groups(struct range_args *args, struct shape shape)
{
    int pixels = shape.width * shape.height;
    int full_groups = (pixels + RANGE_MAX_GROUP_SIZE - 1) / RANGE_MAX_GROUP_SIZE;
    args->groups = clamp_int(full_groups, clamp_int(pixels / 16, 1, 16), RANGE_MAX_GROUPS);
    args->group_size = MIN((pixels + args->groups - 1) / args->groups, RANGE_MAX_GROUP_SIZE);
}

static bool readings_equal(struct reading a, struct reading b)
{
    return a.quantity == b.quantity && a.is_log == b.is_log;
}

static bool find_range(struct survey *survey, struct gpu *gpu, struct image *data,
                       const struct look *look, struct error *error)
{
    bool continues = shape_equal(survey->shape, data->shape) && survey->rule == look->rule &&
                     readings_equal(survey->reading, look->reading);
    if (continues && survey->version == data->version)
        return true;
    if (!gpu_buffer_reserve(gpu, &survey->memory, sizeof(struct range_memory), ON_DEVICE, error) ||
        !gpu_buffer_reserve(gpu, &survey->report, sizeof(struct interval), ON_HOST, error))
        return false;
    struct range_args args = {
        .reading = look->reading,
        .rule = look->rule,
        .continues = continues,
        .memory = survey->memory.data,
        .report = survey->report.data,
    };
    choose_groups(&args, data->shape);
    if (!image_plane(data, ACCESS_READ, &args.from, error) ||
        !gpu_launch(gpu, &range_kernel, &args, 1, args.groups, error))
        return false;
    survey->counted_version = 0;
    survey->version = data->version;
    survey->shape = data->shape;
    survey->reading = look->reading;
    survey->rule = look->rule;
    return true;
}

bool survey_range(struct survey *survey, struct gpu *gpu, struct image *data,
                  const struct look *look, struct limits *limits, struct error *error)
{
    if (look->has_natural) {
        *limits = (struct limits){.given = look_to_interval(look, look->natural)};
        return true;
    }
    if (!find_range(survey, gpu, data, look, error))
        return false;
    *limits = (struct limits){.found = &((struct range_memory *)survey->memory.data)->range};
    return true;
}

static bool is_counted(const struct survey *survey, const struct image *data,
                       const struct histogram_args *args)
{
    struct limits then = survey->counted_limits, now = args->limits;
    return survey->counted_version == data->version &&
           readings_equal(survey->counted_reading, args->reading) && then.found == now.found &&
           then.given.low == now.given.low && then.given.high == now.given.high;
}

bool survey_histogram(struct survey *survey, struct gpu *gpu, struct image *data,
                      const struct look *look, struct error *error)
{
    size_t size = HISTOGRAM_PARTS * sizeof(struct histogram_part);
    if (!gpu_buffer_reserve(gpu, &survey->parts, size, ON_HOST, error))
        return false;
    struct histogram_args args = {
        .reading = look->reading,
        .samples = MIN(data->shape.width * data->shape.height, HISTOGRAM_MAX_SAMPLES),
        .parts = survey->parts.data,
    };
    if (!survey_range(survey, gpu, data, look, &args.limits, error))
        return false;
    if (is_counted(survey, data, &args))
        return true;
    if (!image_plane(data, ACCESS_READ, &args.from, error) ||
        !gpu_launch(gpu, &histogram_kernel, &args, 1, HISTOGRAM_PARTS, error))
        return false;
    survey->counted_version = data->version;
    survey->counted_reading = args.reading;
    survey->counted_limits = args.limits;
    return true;
}

struct interval survey_read_range(const struct survey *survey, const struct look *look)
{
    return look->has_natural ? look_to_interval(look, look->natural)
                             : *(const struct interval *)survey->report.data;
}

json_t *survey_read_histogram(const struct survey *survey, const struct look *look)
{
    const struct histogram_part *parts = survey->parts.data;
    json_t *channels = json_array();
    for (int c = 0; c < reading_count(look->reading); c++) {
        json_t *counts = json_array();
        for (int bin = 0; bin < HISTOGRAM_BINS; bin++) {
            json_int_t count = 0;
            for (int part = 0; part < HISTOGRAM_PARTS; part++)
                count += parts[part].counts[c][bin];
            json_array_append_new(counts, json_integer(count));
        }
        json_array_append_new(channels, counts);
    }
    double range[2];
    look_from_interval(look, survey_read_range(survey, look), range);
    return json_pack("{sf sf so}", "low", range[0], "high", range[1], "counts", channels);
}
