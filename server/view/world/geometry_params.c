#include "view/world/geometry_params.h"

#include "base/memory.h"
#include "view/display/colormap.h"

/* The first options of `color_by`. The geometry's own properties follow. */
enum { BY_DATA, BY_HEIGHT, BY_NOTHING, BY_PROPERTY };

static const char *const standard_choices[BY_PROPERTY] = {"data", "height", "none"};
static const char *const draw_names[] = {"points", "surface", "facets", NULL};

const struct param geometry_params[GEOMETRY_PARAM_COUNT] = {
    [GEOMETRY_DRAW] = {"draw", "Draw as", PARAM_ENUM, .options = draw_names},
    /* Its options are known only with the data. */
    [GEOMETRY_COLOR_BY] = {"color_by", "Colour by", PARAM_TEXT},
    [GEOMETRY_COLORMAP] = {"colormap", "Colour map", PARAM_ENUM,
                           .initial.number = {COLORMAP_VIRIDIS}, .options = colormap_names},
    [GEOMETRY_RANGE] = {"range", "Range (equal ends are automatic)", PARAM_VEC2},
    [GEOMETRY_COLOR] = {"color", "Plain colour", PARAM_COLOR,
                        .initial.number = {0.83, 0.8, 0.753, 1}},
    [GEOMETRY_SHADING] = {"shading", "Shading", PARAM_FLOAT, .initial.number = {0.75}, .max = {1}},
    [GEOMETRY_POINT_SIZE] = {"point_size", "Point size (0 is automatic)", PARAM_INT, .max = {32}},
    [GEOMETRY_LINE_WIDTH] = {"line_width", "Line width", PARAM_FLOAT, .initial.number = {2},
                             .min = {0.5}, .max = {32}},
};

static bool is_scalar(const struct attribute *attribute)
{
    return attribute->values.rank == 1 || attribute->values.axes[1].size == 1;
}

static bool is_listed(const struct colour_choices *choices, int count, const char *name)
{
    for (int i = 0; i < count; i++)
        if (strcmp(choices->names[i], name) == 0)
            return true;
    return false;
}

/* A property that is named like a standard choice takes its place. */
static void list_choices(const struct geometry *geometry, struct colour_choices *choices)
{
    int count = BY_PROPERTY;
    memcpy(choices->names, standard_choices, sizeof standard_choices);
    for (int i = 0; i < geometry->attribute_count; i++) {
        const struct attribute *attribute = &geometry->attributes[i];
        if (is_scalar(attribute) && !is_listed(choices, count, attribute->name))
            choices->names[count++] = attribute->name;
    }
    choices->names[count] = NULL;
}

static int initial_draw(const struct item *item)
{
    const char *name = json_string_value(json_object_get(item->info, "draw"));
    for (int i = 0; name && draw_names[i]; i++)
        if (strcmp(name, draw_names[i]) == 0)
            return i;
    return geometry_attribute(item->geometry, ATTRIBUTE_NORMAL) ? DRAW_SMOOTH : DRAW_FLAT;
}

void geometry_fit_params(const struct item *item, struct param *params,
                         struct colour_choices *choices)
{
    list_choices(item->geometry, choices);
    params[GEOMETRY_COLOR_BY].type = PARAM_ENUM;
    params[GEOMETRY_COLOR_BY].options = choices->names;
    params[GEOMETRY_DRAW].initial.number[0] = initial_draw(item);
}

bool geometry_shows_faces(const struct layer *layer)
{
    int corner_count = layer->item->geometry->corner_count;
    return corner_count == 2 ||
           (corner_count == 3 && layer->values[GEOMETRY_DRAW].number[0] != DRAW_POINTS);
}

static const struct attribute *find_usable(const struct layer *layer, const char *name)
{
    const struct geometry *geometry = layer->item->geometry;
    bool is_colour = strcmp(name, ATTRIBUTE_COLOUR) == 0;
    for (int i = 0; i < geometry->attribute_count; i++) {
        const struct attribute *attribute = &geometry->attributes[i];
        if (strcmp(attribute->name, name) == 0 && (is_colour || is_scalar(attribute)) &&
            (!attribute->is_of_faces || geometry_shows_faces(layer)))
            return attribute;
    }
    return NULL;
}

static const struct attribute *find_paint(const struct layer *layer, int choice)
{
    struct colour_choices choices;
    list_choices(layer->item->geometry, &choices);
    const struct attribute *found = find_usable(layer, choices.names[choice]);
    if (!found && choice == BY_DATA)
        found = find_usable(layer, ATTRIBUTE_COLOUR);
    return found || choice != BY_DATA ? found : find_usable(layer, ATTRIBUTE_VALUE);
}

static float white_of(const struct array *colours)
{
    if (colours->appearance.has_range && colours->appearance.range[1] > 0)
        return (float)colours->appearance.range[1];
    return colours->element == ELEMENT_U16 ? 65535 : colours->element <= ELEMENT_I64 ? 255 : 1;
}

/* Bare points would be a blot in one colour, where a surface has light and shade. */
static enum colouring colouring_without_paint(const struct layer *layer, int choice)
{
    bool are_bare_points =
        choice == BY_DATA && !geometry_shows_faces(layer) && !layer->values[GEOMETRY_COLOR].is_set;
    return choice == BY_HEIGHT || are_bare_points ? COLOUR_BY_HEIGHT : COLOUR_PLAIN;
}

const struct attribute *geometry_choose_colouring(const struct layer *layer,
                                                  struct drawn_layer *drawn)
{
    const struct value *values = layer->values;
    int choice = (int)values[GEOMETRY_COLOR_BY].number[0];
    const struct attribute *paint = find_paint(layer, choice);
    drawn->colouring = !paint             ? colouring_without_paint(layer, choice)
                       : is_scalar(paint) ? COLOUR_BY_VALUE
                                          : COLOUR_AS_GIVEN;
    drawn->is_paint_of_faces = paint && paint->is_of_faces;
    drawn->is_labelled = drawn->colouring != COLOUR_AS_GIVEN &&
                         values[GEOMETRY_COLORMAP].number[0] == COLORMAP_LABELS;
    drawn->white = paint ? white_of(&paint->values) : 1;
    memcpy(drawn->range, values[GEOMETRY_RANGE].number, sizeof drawn->range);
    drawn->plain_colour = 0;
    for (int c = 0; c < 3; c++)
        drawn->plain_colour |= sample_quantize((float)values[GEOMETRY_COLOR].number[c], 255)
                               << 8 * c;
    drawn->shading = (float)values[GEOMETRY_SHADING].number[0];
    return paint;
}

void geometry_hide_params(const struct layer *layer, struct param *params)
{
    struct drawn_layer drawn;
    geometry_choose_colouring(layer, &drawn);
    bool has_map = drawn.colouring == COLOUR_BY_VALUE || drawn.colouring == COLOUR_BY_HEIGHT;
    int corner_count = layer->item->geometry->corner_count;
    params[GEOMETRY_DRAW].is_hidden = corner_count != 3;
    params[GEOMETRY_COLORMAP].is_hidden = !has_map;
    params[GEOMETRY_RANGE].is_hidden = !has_map || drawn.is_labelled;
    params[GEOMETRY_COLOR].is_hidden = drawn.colouring != COLOUR_PLAIN;
    params[GEOMETRY_SHADING].is_hidden = corner_count == 2;
    params[GEOMETRY_POINT_SIZE].is_hidden = geometry_shows_faces(layer);
    params[GEOMETRY_LINE_WIDTH].is_hidden = corner_count != 2;
}
