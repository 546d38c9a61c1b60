/* The calls that show and remove the layers of the 3-D world. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "describe.h"
#include "stream.h"

enum { MOST_VERTICES = 1 << 28, MOST_FACES = 1 << 28, MOST_NAME_BYTES = 64 };

static const farglass_layer defaults;

/* A layer's parameters start with its name, as those of these groups do. */
static bool is_reserved(const char *name)
{
    static const char *const groups[] = {"axis",    "boxes", "camera", "data",  "display",
                                         "history", "input", "labels", "marks", "time",
                                         "view",    "world", "yuv"};
    for (int i = 0; i < COUNT_OF(groups); i++)
        if (strcmp(name, groups[i]) == 0)
            return true;
    size_t length = strlen("channel");
    return strncmp(name, "channel", length) == 0 && name[length] >= '0' && name[length] <= '7' &&
           !name[length + 1];
}

static int name_layer(struct wire_frame *wire, const char *name)
{
    if (!*name || name[strspn(name, NAME_CHARACTERS)] || strlen(name) > MOST_NAME_BYTES)
        return fail(FARGLASS_ERROR_ARGUMENT,
                    "the layer \"%.100s\" needs a name of 1 to 64 of A-Z a-z 0-9 _ -", name);
    if (is_reserved(name))
        return fail(FARGLASS_ERROR_ARGUMENT,
                    "a layer cannot be named \"%s\", since the parameters %s.* are taken", name,
                    name);
    strcpy(wire->layer, name);
    return FARGLASS_OK;
}

static int start_layer(struct planned_frame *planned, enum wire_frame_kind kind,
                       const farglass_layer *layer)
{
    static const char *const names[] = {[WIRE_POINTS] = "points",
                                        [WIRE_MESH] = "mesh",
                                        [WIRE_LINES] = "lines",
                                        [WIRE_VOLUME] = "volume"};
    *planned = (struct planned_frame){.wire.kind = kind, .step = layer->step};
    return name_layer(&planned->wire, layer->name ? layer->name : names[kind]);
}

/* A simulation whose last particle has gone must not fail for that. */
static int show_empty(farglass_stream *stream, struct planned_frame *planned)
{
    char text[2 * MOST_NAME_BYTES + 16];
    snprintf(text, sizeof text, "the layer \"%s\" is empty, so it is not shown",
             planned->wire.layer);
    stream_advise(stream, text);
    planned->wire.kind = WIRE_REMOVAL;
    return plan_show(stream, planned);
}

static bool is_table(const farglass_array *array, int64_t columns, int64_t most_rows)
{
    return array->rank == 2 && array->shape[1] == columns && array->shape[0] <= most_rows;
}

/* One colour for all becomes a row for each vertex, at no cost: they are all the same row. */
static farglass_array spread_single_colour(const farglass_array *colour, int64_t vertices,
                                           int64_t others)
{
    int last = colour->rank - 1;
    int64_t rows = colour->shape[0];
    bool is_single =
        colour->rank == 1 ? rows != vertices && rows != others : colour->rank == 2 && rows == 1;
    if (!is_single || colour->shape[last] < 3 || colour->shape[last] > 4)
        return *colour;
    farglass_array spread = *colour;
    spread.rank = 2;
    spread.shape[0] = vertices;
    spread.shape[1] = colour->shape[last];
    spread.strides[0] = 0;
    spread.strides[1] = colour->has_strides ? colour->strides[last] : type_bytes(colour->type);
    spread.has_strides = true;
    return spread;
}

/* `others` is the number of faces or segments, or else that of the vertices again. */
static int show_with_colour(farglass_stream *stream, struct planned_frame *planned,
                            const farglass_array *colour, int64_t others)
{
    if (!colour)
        return plan_show(stream, planned);
    int64_t vertices = planned->wire.parts[WIRE_VALUES].sizes[0];
    farglass_array rows = spread_single_colour(colour, vertices, others);
    int64_t channels = rows.rank == 1 ? 1 : rows.rank == 2 ? rows.shape[1] : 0;
    if (channels < 1 || channels == 2 || channels > 4 ||
        (rows.shape[0] != vertices && rows.shape[0] != others)) {
        const char *or_else = planned->wire.kind == WIRE_MESH    ? ", or the number of faces"
                              : planned->wire.kind == WIRE_LINES ? ", or the number of segments"
                                                                 : "";
        return refuse_array("colours", colour,
                            "accepted are N real values, N x 3 or N x 4 colours, or one colour, "
                            "where N is %" PRId64 "%s",
                            vertices, or_else);
    }
    int status = plan_part(planned, WIRE_COLOURS, &rows);
    return status == FARGLASS_OK ? plan_show(stream, planned) : status;
}

static int plan_positions(struct planned_frame *planned, const farglass_array *xyz)
{
    if (!is_table(xyz, 3, MOST_VERTICES) || array_is_complex(xyz))
        return refuse_array("an array", xyz,
                            "accepted are N x 3 real positions, up to 268 million");
    return plan_part(planned, WIRE_VALUES, xyz);
}

int farglass_show_points(farglass_stream *stream, const farglass_array *xyz,
                         const farglass_layer *layer)
{
    if (!stream || !xyz)
        return refuse_null();
    layer = layer ? layer : &defaults;
    struct planned_frame planned;
    int status = start_layer(&planned, WIRE_POINTS, layer);
    if (status == FARGLASS_OK && array_is_empty(xyz))
        return show_empty(stream, &planned);
    if (status != FARGLASS_OK || (status = plan_positions(&planned, xyz)) != FARGLASS_OK)
        return status;
    return show_with_colour(stream, &planned, layer->colour, xyz->shape[0]);
}

int farglass_points(farglass_stream *stream, const farglass_array *xyz,
                    const farglass_array *colour)
{
    return farglass_show_points(stream, xyz, &(farglass_layer){.colour = colour});
}

int farglass_show_mesh(farglass_stream *stream, const farglass_array *vertices,
                       const farglass_array *faces, const farglass_layer *layer)
{
    if (!stream || !vertices || !faces)
        return refuse_null();
    layer = layer ? layer : &defaults;
    struct planned_frame planned;
    int status = start_layer(&planned, WIRE_MESH, layer);
    if (status != FARGLASS_OK)
        return status;
    if (array_is_empty(faces))
        return show_empty(stream, &planned);
    if (!is_table(faces, 3, MOST_FACES) || (unsigned)faces->type > FARGLASS_INT64)
        return refuse_array("faces", faces, "accepted are M x 3 integers, up to 268 million");
    if ((status = plan_positions(&planned, vertices)) != FARGLASS_OK ||
        (status = plan_part(&planned, WIRE_FACES, faces)) != FARGLASS_OK)
        return status;
    return show_with_colour(stream, &planned, layer->colour, faces->shape[0]);
}

int farglass_show_lines(farglass_stream *stream, const farglass_array *segments,
                        const farglass_layer *layer)
{
    if (!stream || !segments)
        return refuse_null();
    layer = layer ? layer : &defaults;
    struct planned_frame planned;
    int status = start_layer(&planned, WIRE_LINES, layer);
    if (status != FARGLASS_OK)
        return status;
    if (array_is_empty(segments))
        return show_empty(stream, &planned);
    int64_t count = segments->shape[0];
    if (segments->rank != 3 || segments->shape[1] != 2 || segments->shape[2] != 3 ||
        count > MOST_VERTICES / 2 || array_is_complex(segments))
        return refuse_array("segments", segments,
                            "accepted are N x 2 x 3 real positions, up to 134 million");
    farglass_array ends, end_colours;
    const farglass_array *colour = layer->colour;
    if (colour && colour->rank >= 2 && colour->shape[0] == count && colour->shape[1] == 2) {
        status = array_join_rows("colours", colour, &end_colours);
        colour = &end_colours;
    }
    if (status != FARGLASS_OK ||
        (status = array_join_rows("segments", segments, &ends)) != FARGLASS_OK ||
        (status = plan_part(&planned, WIRE_VALUES, &ends)) != FARGLASS_OK)
        return status;
    return show_with_colour(stream, &planned, colour, count);
}

static int refuse_numbers(const char *rule, const double given[3])
{
    return fail(FARGLASS_ERROR_ARGUMENT, "%s, not (%g, %g, %g)", rule, given[0], given[1],
                given[2]);
}

static int describe_grid(const farglass_layer *layer, struct wire_frame *wire)
{
    bool has_spacing = layer->spacing[0] || layer->spacing[1] || layer->spacing[2];
    for (int i = 0; i < 3; i++) {
        wire->spacing[i] = has_spacing ? layer->spacing[i] : 1;
        wire->origin[i] = layer->origin[i];
        if (!(wire->spacing[i] > 0 && isfinite(wire->spacing[i])))
            return refuse_numbers("spacing must be finite and above zero", layer->spacing);
        if (!isfinite(wire->origin[i]))
            return refuse_numbers("origin must be finite", layer->origin);
    }
    const char *problem =
        describe_range(&(farglass_look){.range = {layer->range[0], layer->range[1]}}, wire);
    return problem ? fail(FARGLASS_ERROR_ARGUMENT, "%s", problem) : FARGLASS_OK;
}

int farglass_show_volume(farglass_stream *stream, const farglass_array *density,
                         const farglass_layer *layer)
{
    if (!stream || !density)
        return refuse_null();
    layer = layer ? layer : &defaults;
    struct planned_frame planned;
    int status = start_layer(&planned, WIRE_VOLUME, layer);
    if (status != FARGLASS_OK)
        return status;
    if (array_is_empty(density))
        return show_empty(stream, &planned);
    farglass_array grid = *density;
    while (grid.rank > 3 && grid.rank <= WIRE_AXES && grid.shape[0] == 1) { /* a batch of one */
        grid.rank--;
        memmove(grid.shape, grid.shape + 1, grid.rank * sizeof *grid.shape);
        memmove(grid.strides, grid.strides + 1, grid.rank * sizeof *grid.strides);
    }
    if (grid.rank != 3 || array_is_complex(&grid))
        return refuse_array("a volume", density, "accepted are Z x Y x X real values");
    if ((status = describe_grid(layer, &planned.wire)) != FARGLASS_OK ||
        (status = plan_part(&planned, WIRE_VALUES, &grid)) != FARGLASS_OK)
        return status;
    return plan_show(stream, &planned);
}

int farglass_remove(farglass_stream *stream, const char *name)
{
    if (!stream || !name)
        return refuse_null();
    struct planned_frame planned = {.wire.kind = WIRE_REMOVAL};
    int status = name_layer(&planned.wire, name);
    return status == FARGLASS_OK ? plan_show(stream, &planned) : status;
}
