/* A volume's parameters, and what follows from them and its data. rays.c draws it. */
#include "view/volume/volume.h"

#include "base/memory.h"
#include "view/display/classes.h"
#include "view/display/colormap.h"

static const char *const mode_names[] = {"emission", "maximum", "isosurface", NULL};

static const struct param params[VOLUME_PARAM_COUNT] = {
    [VOLUME_MODE] = {"mode", "Mode", PARAM_ENUM, .options = mode_names},
    [VOLUME_RANGE] = {"range", "Range", PARAM_VEC2},
    [VOLUME_COLORMAP] = {"colormap", "Colour map", PARAM_ENUM, .options = colormap_names,
                         .initial.number = {COLORMAP_VIRIDIS}},
    [VOLUME_COLOR] = {"color", "Colour", PARAM_COLOR, .initial.number = {0.83, 0.8, 0.75, 1}},
    [VOLUME_OPACITY] = {"opacity", "Opacity", PARAM_TEXT, .initial.text = "0.05,0 1,1",
                        .check = opacity_curve_check},
    [VOLUME_DENSITY] = {"density", "Density", PARAM_FLOAT, .initial.number = {20}, .min = {0.1},
                        .max = {1000}},
    [VOLUME_LEVEL] = {"level", "Level", PARAM_FLOAT, .may_be_auto = true},
    [VOLUME_CLIP_X] = {"clip_x", "Clip x", PARAM_VEC2, .initial.number = {0, 1}, .max = {1, 1}},
    [VOLUME_CLIP_Y] = {"clip_y", "Clip y", PARAM_VEC2, .initial.number = {0, 1}, .max = {1, 1}},
    [VOLUME_CLIP_Z] = {"clip_z", "Clip z", PARAM_VEC2, .initial.number = {0, 1}, .max = {1, 1}},
    [VOLUME_POSITION] = {"position", "Position", PARAM_VEC3},
    [VOLUME_VOXEL_SIZE] = {"voxel_size", "Voxel size", PARAM_VEC3, .initial.number = {1, 1, 1}},
};

/* RGBA8 for one channel of a composite, which is shown from black to that. Otherwise 0. */
static uint32_t tint_of(const struct layer *layer)
{
    return layer->item->array->appearance.channels[0].colour;
}

static bool is_isosurface(const struct layer *layer)
{
    return layer->values[VOLUME_MODE].number[0] == VOLUME_ISOSURFACE;
}

static void volume_fit_params(struct layer *layer, struct param *fitted)
{
    uint32_t tint = tint_of(layer);
    for (int c = 0; c < 3 && tint; c++)
        fitted[VOLUME_COLOR].initial.number[c] = (tint >> 8 * c & 255) / 255.0;
    static const char *gradients[COLORMAP_LABELS + 1]; /* all but labels: rays blend values */
    memcpy(gradients, colormap_names, COLORMAP_LABELS * sizeof *gradients);
    fitted[VOLUME_COLORMAP].options = gradients;
    layer->usual_up = volume_usual_up(layer->item);
    struct voxel_grid grid = voxel_grid_of(layer->item);
    for (int i = 0; i < 3; i++) {
        fitted[VOLUME_POSITION].initial.number[i] = grid.position[i];
        fitted[VOLUME_VOXEL_SIZE].initial.number[i] = voxel_grid_spacing(&grid, i);
    }
}

static void volume_hide_params(const struct layer *layer, struct param *fitted)
{
    bool tint = tint_of(layer);
    fitted[VOLUME_LEVEL].is_hidden = !is_isosurface(layer);
    fitted[VOLUME_COLOR].is_hidden = !is_isosurface(layer) && !tint;
    fitted[VOLUME_COLORMAP].is_hidden = is_isosurface(layer) || tint;
    fitted[VOLUME_OPACITY].is_hidden = fitted[VOLUME_DENSITY].is_hidden = is_isosurface(layer);
    /* Saved as the data gave them, they would misplace the next volume. */
    fitted[VOLUME_POSITION].is_transient = !layer->values[VOLUME_POSITION].is_set;
    fitted[VOLUME_VOXEL_SIZE].is_transient = !layer->values[VOLUME_VOXEL_SIZE].is_set;
}

/* The range that a user or the source has given, or NULL for an automatic one. */
static const double *given_range(const struct layer *layer)
{
    const double *own = layer->values[VOLUME_RANGE].number;
    const struct appearance *appearance = &layer->item->array->appearance;
    const struct channel_style *channel = &appearance->channels[0];
    return own[0] != own[1]        ? own
           : channel->has_range    ? channel->range
           : appearance->has_range ? appearance->range
                                   : NULL;
}

static bool update_grid(struct volume *volume, struct error *error)
{
    const struct value *position = &volume->layer.values[VOLUME_POSITION];
    const struct value *voxel_size = &volume->layer.values[VOLUME_VOXEL_SIZE];
    struct voxel_grid *grid = &volume->grid;
    *grid = voxel_grid_of(volume->layer.item);
    for (int i = 0; i < 3; i++) {
        double stretch = voxel_size->number[i] / voxel_grid_spacing(grid, i);
        for (int j = 0; j < 3 && voxel_size->is_set; j++)
            grid->steps[i][j] *= stretch;
        if (position->is_set)
            grid->position[i] = position->number[i];
    }
    double rows[3][3];
    return voxel_grid_invert(grid, rows) ||
           FAIL(error, ERROR_BAD_PARAM,
                "its position must be finite, and its voxels must have a size");
}

static unsigned colour_at(const struct layer *layer, int level)
{
    enum colormap map = (enum colormap)layer->values[VOLUME_COLORMAP].number[0];
    if (!tint_of(layer))
        return colormap_at(map, level / 255.0);
    unsigned packed = 0;
    for (int c = 0; c < 3; c++)
        packed |= (unsigned)lround(layer->values[VOLUME_COLOR].number[c] * level) << 8 * c;
    return packed;
}

static bool upload_transfer(struct volume *volume, struct gpu *gpu, struct error *error)
{
    const struct value *values = volume->layer.values;
    unsigned palette[TRANSFER_SIZE];
    for (int i = 0; i < TRANSFER_SIZE; i++)
        palette[i] = colour_at(&volume->layer, i);
    vec4 sums[TRANSFER_SIZE + 1];
    transfer_fill(sums, values[VOLUME_OPACITY].text, values[VOLUME_DENSITY].number[0], palette);
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): equal bits are what matters
    if (volume->transfer.data && memcmp(sums, volume->uploaded_transfer, sizeof sums) == 0)
        return true;
    memcpy(volume->uploaded_transfer, sums, sizeof sums);
    return gpu_buffer_reserve(gpu, &volume->transfer, sizeof sums, ON_DEVICE, error) &&
           gpu_buffer_write(gpu, &volume->transfer, sums, sizeof sums, error);
}

static bool levels_equal(const struct volume_levels_args *a, const struct volume_levels_args *b)
{
    return a->has_range == b->has_range && a->range[0] == b->range[0] &&
           a->range[1] == b->range[1] && a->has_isovalue == b->has_isovalue &&
           a->isovalue == b->isovalue;
}

static bool update_levels(struct volume *volume, struct gpu *gpu, bool is_new, struct error *error)
{
    const double *range = given_range(&volume->layer);
    const struct value *level = &volume->layer.values[VOLUME_LEVEL];
    struct volume_levels_args args = {
        .voxels = volume->contents.texture.voxels,
        .has_range = range,
        .range = {range ? range[0] : 0, range ? range[1] : 0},
        .has_isovalue = level->is_set,
        .isovalue = level->is_set ? level->number[0] : 0,
        .memory = volume->contents.memory.data,
        .report = volume->contents.report.data,
    };
    if (!is_new && levels_equal(&args, &volume->last_levels))
        return true;
    volume->last_levels = args;
    return gpu_launch(gpu, &volume_levels_kernel, &args, 1, VOLUME_HISTOGRAM_PARTS, error);
}

static bool volume_prepare(struct layer *layer, struct gpu *gpu, struct error *error)
{
    struct volume *volume = (struct volume *)layer;
    const struct array *array = layer->item->array;
    bool is_new = array->version != volume->contents.version;
    return update_grid(volume, error) &&
           (!is_new || volume_contents_load(&volume->contents, gpu, array, error)) &&
           update_levels(volume, gpu, is_new, error) && upload_transfer(volume, gpu, error);
}

static bool volume_find_bounds(struct layer *layer, UNUSED struct gpu *gpu,
                               struct layer_bounds *bounds, UNUSED struct error *error)
{
    *bounds = voxel_grid_bounds(&((struct volume *)layer)->grid);
    return true;
}

static double true_value(const struct volume *volume, float sample)
{
    const struct volume_report *report = volume->contents.report.data;
    double value = report->anchor.origin + sample / report->anchor.scale;
    bool is_whole = volume->contents.texture.voxels.type != SAMPLE_F32;
    return is_whole && fabs(value - round(value)) < 0.01 ? round(value) : value;
}

static json_t *describe_histogram(const struct volume *volume)
{
    const struct volume_report *report = volume->contents.report.data;
    json_t *counts = json_array();
    for (int bin = 0; bin < HISTOGRAM_BINS; bin++) {
        json_int_t count = 0;
        for (int part = 0; part < VOLUME_HISTOGRAM_PARTS; part++)
            count += report->counts[part][bin];
        json_array_append_new(counts, json_integer(count));
    }
    return json_pack("{sf sf s[o] sf sf}", "low", true_value(volume, report->bins.low), "high",
                     true_value(volume, report->bins.high), "counts", counts, "min",
                     true_value(volume, report->extremes.low), "max",
                     true_value(volume, report->extremes.high));
}

/* What the source calls it, its unit of length, and its colour as a channel of a composite. */
static json_t *describe_names(const struct layer *layer)
{
    const struct appearance *appearance = &layer->item->array->appearance;
    const char *label = appearance->channels[0].name, *unit = appearance->unit;
    return json_pack("{so* so* so*}", "label", label[0] ? json_string(label) : NULL, "unit",
                     unit[0] ? json_string(unit) : NULL, "color",
                     tint_of(layer) ? write_colour(colour_at(layer, 255)) : NULL);
}

static void volume_describe(struct layer *layer, json_t *entry)
{
    struct volume *volume = (struct volume *)layer;
    const struct volume_report *report = volume->contents.report.data;
    const struct volume_levels_args *levels = &volume->last_levels;
    struct layer_bounds bounds = voxel_grid_bounds(&volume->grid);
    json_object_set_new(entry, "bounds", layer_describe_box(bounds.low, bounds.high));
    json_object_update_new(entry, describe_names(layer));
    const int *size = volume->grid.size;
    json_object_set_new(entry, "shape", json_pack("[iii]", size[2], size[1], size[0]));
    if (report->extremes.low > report->extremes.high) {
        text_print(layer->notice, sizeof layer->notice, "none of its voxels is a finite number");
        return;
    }
    double low = levels->has_range ? levels->range[0] : true_value(volume, report->automatic.low);
    double high = levels->has_range ? levels->range[1] : true_value(volume, report->automatic.high);
    double level = levels->has_isovalue ? levels->isovalue : low / 2 + high / 2;
    json_object_update_new(entry, json_pack("{s[ff] sf so}", "range", low, high, "level", level,
                                            "histogram", describe_histogram(volume)));
    const char *map = colormap_names[(int)layer->values[VOLUME_COLORMAP].number[0]];
    if (!is_isosurface(layer) && !tint_of(layer))
        json_object_set_new(entry, "colorbar",
                            layer_describe_colorbar(layer->name, map, low, high));
}

static void volume_release(struct layer *layer, struct gpu *gpu)
{
    struct volume *volume = (struct volume *)layer;
    volume_contents_release(&volume->contents, gpu);
    gpu_buffer_free(gpu, &volume->transfer);
    refinement_release(&volume->refinement, gpu);
    gpu_buffer_free(gpu, &volume->peak);
}

const struct layer_kind volume_layer = {
    .role = ITEM_VOLUME,
    .is_translucent = true,
    .size = sizeof(struct volume),
    .params = params,
    .param_count = VOLUME_PARAM_COUNT,
    .fit_params = volume_fit_params,
    .hide_params = volume_hide_params,
    .prepare = volume_prepare,
    .find_bounds = volume_find_bounds,
    .draw = volumes_draw,
    .describe = volume_describe,
    .probe = volumes_probe,
    .release = volume_release,
};
