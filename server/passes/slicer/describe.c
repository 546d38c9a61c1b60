#include "passes/slicer/describe.h"

#include "base/memory.h"
#include "passes/slicer/params.h"
#include "passes/slicer/projection.h"

static bool shows_alpha(const struct array *array, const struct slicing *slicing,
                        enum colour_guess guess)
{
    enum alpha alpha = array->appearance.alpha;
    if (slicing->channels != 4 || slicing->steered[STEERED_CHANNELS].mode != MODE_COLOR)
        return false;
    return alpha == ALPHA_UNKNOWN ? guess == GUESS_RGBA || guess == GUESS_NOTHING
                                  : alpha != ALPHA_NONE;
}

/* Turning a mosaic over can put another colour in its top left corner. */
static enum bayer find_bayer(enum bayer bayer, const struct sliced_axis *rows,
                             const struct sliced_axis *columns)
{
    static const enum bayer next_row[] = {BAYER_NONE, BAYER_GBRG, BAYER_GRBG, BAYER_BGGR,
                                          BAYER_RGGB};
    static const enum bayer next_column[] = {BAYER_NONE, BAYER_GRBG, BAYER_GBRG, BAYER_RGGB,
                                             BAYER_BGGR};
    if (rows->is_reversed && rows->size % 2 == 0)
        bayer = next_row[bayer];
    return columns->is_reversed && columns->size % 2 == 0 ? next_column[bayer] : bayer;
}

/* Both are known or neither is. A missing one is taken to be like the other. */
static void find_spacing(const struct array *array, const struct slicing *slicing,
                         double spacing[2])
{
    double x = array->axes[slicing_find_role(slicing, ROLE_COLUMNS)].spacing;
    double y = array->axes[slicing_find_role(slicing, ROLE_ROWS)].spacing;
    bool has_x = isfinite(x) && x > 0, has_y = isfinite(y) && y > 0;
    spacing[0] = has_x ? x : has_y ? y : 0;
    spacing[1] = has_y ? y : spacing[0];
}

static void describe_range(struct meaning *meaning, const struct array *array, enum element shown,
                           int channels)
{
    const struct appearance *appearance = &array->appearance;
    meaning->has_range = appearance->has_range;
    memcpy(meaning->range, appearance->range, sizeof meaning->range);
    meaning->is_colour = shown == ELEMENT_U8 && !meaning->has_range && !meaning->is_composite;
    bool is_mean_of_photos = array->element == ELEMENT_U8 && shown == ELEMENT_F32 && channels >= 3;
    if (is_mean_of_photos && !meaning->has_range) {
        meaning->has_range = true;
        meaning->range[1] = UINT8_MAX;
    }
}

void describe_image(struct image *image, const struct array *array, const struct slicing *slicing,
                    enum colour_guess guess)
{
    const struct appearance *appearance = &array->appearance;
    const struct sliced_axis *axes = slicing->slice.axes;
    bool is_mean = slicing_find_role(slicing, ROLE_MEAN) >= 0;
    bool has_alpha = shows_alpha(array, slicing, guess);
    struct missing missing =
        projection_missing(is_mean ? ROLE_MEAN : ROLE_SLICED, slicing->missing);
    struct meaning meaning = {
        .is_opaque = !has_alpha,
        .is_premultiplied = has_alpha && appearance->alpha == ALPHA_PREMULTIPLIED,
        .is_linear_light = appearance->is_linear_light,
        .is_min_white = appearance->is_min_white,
        .is_composite = slicing->steered[STEERED_CHANNELS].mode == MODE_COMPOSITE,
        .has_missing = missing.exists,
        .missing = missing.value,
        .tiles = slicing->tiles.count > 1 ? slicing->tiles : (struct tiling){0},
        .slice = slicing->slice,
    };
    if (slicing->channels == 1 && slicing->plane == PLANE_XY)
        meaning.bayer = find_bayer(appearance->bayer, &axes[slicing_find_role(slicing, ROLE_ROWS)],
                                   &axes[slicing_find_role(slicing, ROLE_COLUMNS)]);
    for (int c = 0; meaning.is_composite && c < slicing->channels; c++)
        meaning.channels[c] = appearance->channels[slicing->channel_indices[c]];
    find_spacing(array, slicing, meaning.spacing);
    describe_range(&meaning, array, image->element, slicing->channels);
    bool has_palette = appearance->palette && slicing->channels == 1 && !is_mean;
    image_set_palette(image, has_palette ? appearance->palette : NULL);
    if (has_palette) {
        meaning.is_colour = true;
        meaning.has_range = false;
        meaning.is_opaque = image->shape.channels < 4;
    }
    image->meaning = meaning;
}

void describe_camera_image(struct image *image, const struct array *array)
{
    const struct appearance *appearance = &array->appearance;
    image->meaning = (struct meaning){
        .is_colour = array->packing.kind == PACKING_YUV && !appearance->has_range,
        .is_opaque = true,
        .has_range = appearance->has_range,
        .range = {appearance->range[0], appearance->range[1]},
        .bayer = appearance->bayer,
        .slice = {2,
                  {{.letter = 'H', .role = ROLE_ROWS, .size = image->shape.height},
                   {.letter = 'W', .role = ROLE_COLUMNS, .size = image->shape.width}}},
    };
}

void describe_place_in_series(struct image *image, const struct slicing *series)
{
    struct slice own = image->meaning.slice, *slice = &image->meaning.slice;
    slice->rank = 0;
    for (int i = 0; i < series->slice.rank && slice->rank + own.rank < ARRAY_MAX_AXES; i++) {
        bool is_own = false;
        for (int j = 0; j < own.rank; j++)
            is_own |= own.axes[j].letter == series->slice.axes[i].letter;
        if (!is_own && series->slice.axes[i].role == ROLE_SLICED)
            slice->axes[slice->rank++] = series->slice.axes[i];
    }
    for (int j = 0; j < own.rank; j++)
        slice->axes[slice->rank++] = own.axes[j];
}

static json_t *describe_tiles(const struct slicing *slicing)
{
    char letters[ARRAY_MAX_AXES + 1] = "";
    json_t *counts = json_array();
    for (int i = 0; i < slicing->slice.rank; i++) {
        if (slicing->slice.axes[i].role == ROLE_TILED) {
            letters[json_array_size(counts)] = slicing->slice.axes[i].letter;
            json_array_append_new(counts, json_integer(slicing->slice.axes[i].size));
        }
    }
    struct tiling tiles = slicing->tiles;
    return json_pack("{ss so si si si}", "axes", letters, "counts", counts, "columns",
                     tiles.columns, "width", tiles.width, "height", tiles.height);
}

static json_t *describe_channel_names(const struct array *array)
{
    int axis = array_find_axis(array, 'C');
    if (axis < 0 || !array->appearance.channels[0].name[0])
        return NULL;
    json_t *names = json_array();
    for (int c = 0; c < MIN(array->axes[axis].size, COMPOSITE_MAX_CHANNELS); c++)
        json_array_append_new(names,
                              json_string(array->appearance.channels[c].name) ?: json_string(""));
    return names;
}

json_t *describe_array(const struct array *array, const struct slicing *slicing, const char *file)
{
    static const char *const sources[] = {"guess", "file", "program", "user"};
    json_t *shape = json_array(), *spacings = json_array();
    for (int i = 0; i < array->rank; i++) {
        json_array_append_new(shape, json_integer(array->axes[i].size));
        json_array_append_new(spacings, json_real(array->axes[i].spacing) ?: json_real(0));
    }
    const struct sliced_axis *rows = &slicing->slice.axes[slicing_find_role(slicing, ROLE_ROWS)];
    const struct sliced_axis *columns =
        &slicing->slice.axes[slicing_find_role(slicing, ROLE_COLUMNS)];
    double spacing[2];
    find_spacing(array, slicing, spacing);
    bool has_spacing = spacing[0] > 0;
    return json_pack(
        "{so so ss ss ss ss s[s#s#] s[bb] so* so* so* so* ss*}", "shape", shape, "spacings",
        spacings, "type", element_name(array->element), "layout", array->layout, "layout_from",
        sources[array->layout_source], "plane", plane_names[slicing->plane], "axes", &rows->letter,
        1, &columns->letter, 1, "reversed", rows->is_reversed, columns->is_reversed, "spacing",
        has_spacing ? json_pack("[ff]", spacing[0], spacing[1]) : NULL, "unit",
        has_spacing && array->appearance.unit[0] ? json_string(array->appearance.unit) : NULL,
        "channel_names", describe_channel_names(array), "tiles",
        slicing->tiles.count > 1 ? describe_tiles(slicing) : NULL, "file", file[0] ? file : NULL);
}

/* Rows and columns with a few colours, or a batch of those, are seldom meant as anything else. */
static bool is_doubtful_guess(const struct array *array)
{
    int channels = array_find_axis(array, 'C');
    bool has_colours = channels >= 0 && array->axes[channels].size <= 4;
    return array->rank > 4 || (array->rank > 2 && !has_colours);
}

void describe_layout(struct pass *pass, const struct array *array, const struct choices *choices)
{
    if (choices->layout[0] && array->layout_source != LAYOUT_FROM_USER)
        pass_add_notice(pass, "data.layout=%s does not suit an array of %d axes, so %s is used.",
                        choices->layout, array->rank, array->layout);
    else if (array->layout_source == LAYOUT_GUESSED && is_doubtful_guess(array))
        pass_add_notice(pass,
                        "The array's axes are taken to be %s. If that is wrong, set data.layout, "
                        "or pass layout= to show().",
                        array->layout);
}
