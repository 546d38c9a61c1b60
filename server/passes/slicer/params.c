#include "passes/slicer/params.h"

#include <ctype.h>

#include "base/memory.h"
#include "data/layout.h"

const char *const plane_names[] = {"xy", "xz", "yz", "volume", NULL};
const char *const yuv_matrix_names[] = {"auto", "bt601", "bt709", "bt2020", NULL};
const char *const yuv_range_names[] = {"limited", "full", NULL};

static const char *const modes[] = {"slice", "tile", "max", "min", "mean", NULL};
static const char *const channel_modes[] = {"slice", "tile",  "max",       "min",
                                            "mean",  "color", "composite", NULL};

static const char *const axis_labels[STEERED_AXIS_COUNT] = {"Axis A", "Axis B", "Batch",
                                                            "Time",   "Depth",  "Channel"};

/* Each axis then has two: its index and its mode. */
enum { LAYOUT, MISSING, PLANE, PAGE, YUV_MATRIX, YUV_RANGE, FIRST_AXIS };

static bool check_missing(UNUSED const struct param *param, struct value *value,
                          struct error *error)
{
    return missing_check(value->text, error);
}

static bool declare_axis(struct param_list *list, int steered, struct error *error)
{
    int letter = tolower(STEERED_AXES[steered]);
    struct param pair[] = {
        {.type = PARAM_INT, .max = {INT32_MAX}, .is_hidden = true, .follows_max = letter == 't'},
        {.type = PARAM_ENUM, .options = letter == 'c' ? channel_modes : modes, .is_hidden = true},
    };
    text_print(pair[0].name, PARAM_NAME_SIZE, "axis.%c", letter);
    text_print(pair[1].name, PARAM_NAME_SIZE, "axis.%c_mode", letter);
    text_print(pair[0].label, PARAM_NAME_SIZE, "%s", axis_labels[steered]);
    text_print(pair[1].label, PARAM_NAME_SIZE, "%s mode", axis_labels[steered]);
    return param_list_add(list, pair, COUNT_OF(pair), error);
}

bool slicer_params_declare(struct param_list *list, struct error *error)
{
    struct param params[FIRST_AXIS] = {
        [LAYOUT] = layout_param,
        [MISSING] = {"data.missing", "No data", PARAM_TEXT, .check = check_missing},
        [PLANE] = {"view.plane", "Plane", PARAM_ENUM, .options = plane_names},
        /* Another way to set the axes of a TIFF's pages, which are what is saved. */
        [PAGE] = {"page", "Page", PARAM_INT, .max = {INT32_MAX}, .is_transient = true,
                  .is_derived = true, .unsets = "axis."},
        [YUV_MATRIX] = {"yuv.matrix", "Matrix", PARAM_ENUM, .options = yuv_matrix_names},
        [YUV_RANGE] = {"yuv.range", "Range", PARAM_ENUM, .options = yuv_range_names},
    };
    for (int i = 0; i < FIRST_AXIS; i++)
        params[i].is_hidden = true;
    bool ok = param_list_add(list, params, FIRST_AXIS, error);
    for (int i = 0; ok && i < STEERED_AXIS_COUNT; i++)
        ok = declare_axis(list, i, error);
    return ok;
}

static int read_choice(const struct value *value)
{
    return value->is_set ? (int)fmin(fmax(value->number[0], 0), INT32_MAX) : NOT_CHOSEN;
}

/* Three axes that were only guessed to be a batch or many channels. Choosing a plane through them
 * says that they are a volume. */
static bool may_have_depth(const struct array *array)
{
    int channels = array_find_axis(array, 'C');
    return array->rank == 3 && array->layout_source == LAYOUT_GUESSED && array->axes[0].size > 1 &&
           (channels < 0 || array->axes[channels].size > 4);
}

bool slicer_params_read(const struct value *values, struct array *array, struct choices *choices,
                        struct error *error)
{
    *choices = (struct choices){
        .plane = (enum view_plane)values[PLANE].number[0],
        .has_plane = values[PLANE].is_set,
        .page = read_choice(&values[PAGE]),
        .has_missing = values[MISSING].is_set,
        .yuv_matrix = (enum yuv_matrix)values[YUV_MATRIX].number[0],
        .is_full_range = values[YUV_RANGE].number[0] != 0,
    };
    text_print(choices->missing, sizeof choices->missing, "%s", values[MISSING].text);
    for (int i = 0; i < STEERED_AXIS_COUNT; i++) {
        choices->axes[i].index = read_choice(&values[FIRST_AXIS + 2 * i]);
        choices->axes[i].mode = read_choice(&values[FIRST_AXIS + 2 * i + 1]);
    }
    if (array->packing.kind != PACKING_NONE)
        return true;
    struct error does_not_suit; /* it was set for an array with other axes */
    if (values[LAYOUT].is_set && values[LAYOUT].text[0]) {
        text_print(choices->layout, sizeof choices->layout, "%s", values[LAYOUT].text);
        array_set_layout(array, choices->layout, LAYOUT_FROM_USER, &does_not_suit);
    }
    return array_guess_layout(array, error) &&
           (choices->plane == PLANE_XY || !may_have_depth(array) ||
            array_set_layout(array, "ZHW", LAYOUT_FROM_USER, error));
}

static void show_text(struct param *param, const char *text)
{
    param->is_hidden = false;
    text_print(param->initial.text, sizeof param->initial.text, "%s", text);
}

static void show_number(struct param *param, double initial)
{
    param->is_hidden = false;
    param->initial.number[0] = initial;
}

static void fit_axis(struct param pair[2], const struct array *array, const struct slicing *slicing,
                     int steered)
{
    const struct steered_axis *steering = &slicing->steered[steered];
    if (steering->axis < 0 || array->axes[steering->axis].size == 1)
        return;
    show_number(&pair[0], steering->usual.index);
    show_number(&pair[1], steering->usual.mode);
    pair[0].max[0] = (double)array->axes[steering->axis].size - 1;
    char letter = array->layout[steering->axis];
    if (letter == 'H' || letter == 'W')
        text_print(pair[0].label, PARAM_NAME_SIZE, "Depth (%c)", letter == 'H' ? 'y' : 'x');
}

static void fit_page(struct param *page, const struct array *array, const struct slicing *slicing)
{
    double pages = 1;
    for (int i = 0; i < array->page_rank; i++)
        pages *= (double)array->axes[i].size;
    if (pages == 1)
        return;
    show_number(page, (double)slicing_page(slicing, array));
    page->max[0] = pages - 1;
}

void slicer_params_fit(struct param *params, const struct array *source, const struct array *array,
                       const struct slicing *slicing)
{
    params[YUV_MATRIX].is_hidden = params[YUV_RANGE].is_hidden = array->packing.kind != PACKING_YUV;
    struct array usual = *source;
    struct error never;
    if (array->packing.kind != PACKING_NONE || !array_guess_layout(&usual, &never))
        return;
    show_text(&params[LAYOUT], may_have_depth(&usual) && array_find_axis(array, 'Z') == 0
                                   ? array->layout
                                   : usual.layout);
    show_text(&params[MISSING], source->appearance.missing);
    int depth = array_find_axis(array, 'Z');
    params[PLANE].is_hidden = (depth < 0 || array->axes[depth].size == 1) && !may_have_depth(array);
    fit_page(&params[PAGE], array, slicing);
    for (int i = 0; i < STEERED_AXIS_COUNT; i++)
        fit_axis(&params[FIRST_AXIS + 2 * i], array, slicing, i);
}

void slicer_params_fit_volume(struct param *params, bool starts_as_volume, bool is_volume)
{
    if (starts_as_volume)
        params[PLANE].initial.number[0] = PLANE_VOLUME;
    params[PAGE].is_hidden |= is_volume;
    for (int i = 0; is_volume && i < STEERED_AXIS_COUNT; i++) {
        params[FIRST_AXIS + 2 * i].is_hidden |= STEERED_AXES[i] == 'Z';
        params[FIRST_AXIS + 2 * i + 1].is_hidden |= STEERED_AXES[i] != 'C';
    }
}
