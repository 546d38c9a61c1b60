#include "view/layers/drawing.h"

#include "base/memory.h"
#include "view/display/colormap.h"
#include "view/layers/camera.h"

enum { COLOR_BY = CAMERA_PARAM_COUNT, COLORMAP, SHADING, POINT_SIZE, BACKGROUND, DRAW };
enum { BY_DATA, BY_HEIGHT, BY_NOTHING };
enum { DRAW_POINTS, DRAW_SMOOTH, DRAW_FLAT };

static const char *const color_by_names[] = {"data", "height", "none", NULL};
static const char *const draw_names[] = {"points", "surface", "facets", NULL};
static const char *const cloud_outputs[] = {"depth", "mask", "index", NULL};
static const char *const surface_outputs[] = {"depth",  "mask",        "face",
                                              "normal", "barycentric", NULL};

static const struct shape output_formats[OUTPUT_COUNT] = {
    [OUTPUT_COLOUR] = {.channels = 4, SAMPLE_U8},
    [OUTPUT_DEPTH] = {.channels = 1, SAMPLE_F32},
    [OUTPUT_MASK] = {.channels = 1, SAMPLE_U8},
    [OUTPUT_FACE] = {.channels = 1, SAMPLE_F32},
    [OUTPUT_NORMAL] = {.channels = 3, SAMPLE_F32},
    [OUTPUT_BARYCENTRIC] = {.channels = 3, SAMPLE_F32},
};

bool drawing_declare(struct pass *pass, enum initial_draw draw, struct error *error)
{
    const struct param params[] = {
        {"color_by", "Colour by", PARAM_ENUM, .options = color_by_names},
        {"colormap", "Colour map", PARAM_ENUM, .initial.number = {COLORMAP_VIRIDIS},
         .options = colormap_names},
        {"shading", "Shading", PARAM_FLOAT, .initial.number = {0.75}, .max = {1}},
        {"point_size", "Point size (0 is automatic)", PARAM_INT, .max = {32}},
        {"background", "Background", PARAM_COLOR, .initial.number = {0, 0, 0, 1}},
        {"draw", "Draw as", PARAM_ENUM, .initial.number = {draw - STARTS_AS_POINTS},
         .options = draw_names},
    };
    bool is_cloud = draw == ONLY_POINTS;
    pass->extra_outputs = is_cloud ? cloud_outputs : surface_outputs;
    pass->is_gl = draw > STARTS_AS_POINTS;
    pass->uses |= USES_VIEW;
    return param_list_add(&pass->params, orbit_params, CAMERA_PARAM_COUNT, error) &&
           param_list_add(&pass->params, params, COUNT_OF(params) - is_cloud, error);
}

/* Bare points would be a blot in one colour, where a surface has light and shade. */
static enum colouring choose_colouring(int color_by, enum paint paint, bool is_surface)
{
    if (color_by != BY_DATA)
        return color_by == BY_HEIGHT ? COLOUR_BY_HEIGHT : COLOUR_PLAIN;
    if (paint != PAINT_NONE)
        return paint == PAINT_VALUE ? COLOUR_BY_VALUE : COLOUR_PACKED;
    return is_surface ? COLOUR_PLAIN : COLOUR_BY_HEIGHT;
}

struct drawing drawing_read(const struct pass *pass, int first_param, const struct pass_run *run,
                            enum paint paint)
{
    const struct value *values = run->values + first_param;
    int draw = first_param + DRAW < pass->params.count ? (int)values[DRAW].number[0] : DRAW_POINTS;
    struct drawing drawing = {
        .width = run->view_width,
        .height = run->view_height,
        .camera = orbit_place(values, run->view_width, run->view_height),
        .is_surface = draw != DRAW_POINTS,
        .is_flat = draw == DRAW_FLAT,
        .point_size = (int)values[POINT_SIZE].number[0],
        .colouring = choose_colouring((int)values[COLOR_BY].number[0], paint, draw != DRAW_POINTS),
        .shading = (float)values[SHADING].number[0],
        .background[3] = 1,
    };
    for (int i = 0; i < 3; i++)
        drawing.background[i] = (float)values[BACKGROUND].number[i];
    for (int i = 0; i < PALETTE_SIZE; i++)
        drawing.palette[i] = colormap_at((int)values[COLORMAP].number[0], i / (PALETTE_SIZE - 1.0));
    return drawing;
}

bool drawing_wants(const struct pass_run *run, enum output output)
{
    return output == OUTPUT_COLOUR || run->wanted_outputs >> output & 1;
}

bool drawing_reserve(const struct drawing *drawing, const struct pass_run *run, enum output output,
                     struct error *error)
{
    struct shape shape = output_formats[output];
    shape.width = drawing->width;
    shape.height = drawing->height;
    if (!image_reserve(run->gpu, &run->outputs[output], shape, error))
        return false;
    run->outputs[output]->meaning = (struct meaning){
        .is_colour = output == OUTPUT_COLOUR || output == OUTPUT_BARYCENTRIC,
        .is_opaque = true,
        .has_range = output == OUTPUT_NORMAL,
        .range = {-1, 1},
    };
    return true;
}
