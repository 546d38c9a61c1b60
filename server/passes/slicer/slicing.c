#include "passes/slicer/slicing.h"

#include "base/bitmap.h"
#include "base/memory.h"

/* An axis starts tiled only if the grid has at most this many pixels. */
enum { MOST_TILED_PIXELS = 8192 * 8192, MOST_COLOURS = 4 };

struct choices choices_default(void)
{
    struct choices choices = {.page = NOT_CHOSEN};
    for (int i = 0; i < STEERED_AXIS_COUNT; i++)
        choices.axes[i] = (struct axis_choice){NOT_CHOSEN, NOT_CHOSEN};
    return choices;
}

const char *choices_missing(const struct choices *choices, const struct array *array)
{
    return choices->has_missing ? choices->missing : array->appearance.missing;
}

int slicing_find_role(const struct slicing *slicing, enum axis_role role)
{
    for (int i = 0; i < slicing->slice.rank; i++)
        if (slicing->slice.axes[i].role == role)
            return i;
    return -1;
}

/* A grid that is about as wide as it is high, counted in tiles. It may be past every limit. */
struct grid {
    double count, columns, width, height;
};

static struct grid find_grid(const struct slicing *slicing)
{
    const struct sliced_axis *axes = slicing->slice.axes;
    struct grid grid = {.count = 1};
    for (int i = 0; i < slicing->slice.rank; i++)
        grid.count *= axes[i].role == ROLE_TILED ? axes[i].size : 1;
    grid.columns = ceil(sqrt(grid.count));
    grid.width = grid.columns * axes[slicing_find_role(slicing, ROLE_COLUMNS)].size;
    grid.height =
        ceil(grid.count / grid.columns) * axes[slicing_find_role(slicing, ROLE_ROWS)].size;
    return grid;
}

static bool is_small_grid(struct grid grid)
{
    return grid.width * grid.height <= MOST_TILED_PIXELS &&
           fmax(grid.width, grid.height) <= SHAPE_MAX_SIDE;
}

static void choose_plane(struct slicing *slicing, const struct array *array, enum view_plane plane)
{
    /* The rows, the columns and the depth. */
    static const char *const letters[] = {
        [PLANE_XY] = "HWZ", [PLANE_XZ] = "ZWH", [PLANE_YZ] = "ZHW"};
    int depth = array_find_axis(array, 'Z');
    slicing->plane =
        depth >= 0 && array->axes[depth].size > 1 && plane != PLANE_VOLUME ? plane : PLANE_XY;
    const char *order = letters[slicing->plane];
    slicing->slice.axes[array_find_axis(array, order[0])].role = ROLE_ROWS;
    slicing->slice.axes[array_find_axis(array, order[1])].role = ROLE_COLUMNS;
    for (int i = 0; i < STEERED_AXIS_COUNT; i++) {
        const char *letter = STEERED_AXES[i] == 'Z' ? &order[2] : &STEERED_AXES[i];
        slicing->steered[i].axis = array_find_axis(array, *letter);
    }
}

static enum axis_mode usual_channel_mode(const struct array *array, int size)
{
    const struct appearance *appearance = &array->appearance;
    if (size == 1 || appearance->is_rgb || appearance->is_bgr)
        return MODE_COLOR;
    if (element_is_complex(array->element))
        return MODE_TILE;
    if (appearance->channels[0].name[0])
        return size <= COMPOSITE_MAX_CHANNELS ? MODE_COMPOSITE : MODE_SLICE;
    return size <= MOST_COLOURS ? MODE_COLOR : MODE_TILE;
}

static int64_t index_in_page(const struct array *array, int axis, int64_t page)
{
    int64_t pages_per_index = 1, pages = 1;
    for (int i = 0; i < array->page_rank; i++) {
        pages *= array->axes[i].size;
        pages_per_index *= i > axis ? array->axes[i].size : 1;
    }
    return MIN(page, pages - 1) / pages_per_index % array->axes[axis].size;
}

static struct axis_choice usual_choice(const struct slicing *slicing, const struct array *array,
                                       int steered, const struct choices *choices)
{
    int axis = slicing->steered[steered].axis, size = slicing->slice.axes[axis].size;
    bool numbers_pages = axis < array->page_rank;
    if (numbers_pages && choices->page != NOT_CHOSEN)
        return (struct axis_choice){MODE_SLICE, (int)index_in_page(array, axis, choices->page)};
    switch (STEERED_AXES[steered]) {
    case 'N':
        return (struct axis_choice){MODE_TILE, 0};
    case 'T':
        return (struct axis_choice){MODE_SLICE, MIN(choices->time, size - 1)};
    case 'Z':
        return (struct axis_choice){MODE_SLICE,
                                    numbers_pages && array->starts_at_first_page ? 0 : size / 2};
    case 'C':
        return (struct axis_choice){usual_channel_mode(array, size), 0};
    default:
        return (struct axis_choice){MODE_SLICE, 0};
    }
}

static void set_mode(struct slicing *slicing, int steered, enum axis_mode mode)
{
    static const enum axis_role roles[] = {
        [MODE_SLICE] = ROLE_SLICED,
        [MODE_TILE] = ROLE_TILED,
        [MODE_MAX] = ROLE_MAX,
        [MODE_MIN] = ROLE_MIN,
        [MODE_MEAN] = ROLE_MEAN,
        [MODE_COLOR] = ROLE_CHANNELS,
        [MODE_COMPOSITE] = ROLE_CHANNELS,
    };
    slicing->steered[steered].mode = mode;
    slicing->slice.axes[slicing->steered[steered].axis].role = roles[mode];
}

/* An axis with one entry has no parameters, so what was set for an earlier array does not count. */
static void steer(struct slicing *slicing, const struct array *array, const struct choices *choices,
                  int steered)
{
    struct sliced_axis *axis = &slicing->slice.axes[slicing->steered[steered].axis];
    struct axis_choice usual = usual_choice(slicing, array, steered, choices);
    struct axis_choice chosen = choices->axes[steered];
    slicing->steered[steered].usual = usual;
    axis->index = MIN(chosen.index == NOT_CHOSEN ? usual.index : chosen.index, axis->size - 1);
    set_mode(slicing, steered,
             axis->size == 1             ? MODE_SLICE
             : chosen.mode == NOT_CHOSEN ? usual.mode
                                         : chosen.mode);
}

/* Those that nobody has asked to tile give way, the batch before the channels. */
static void untile_large_grid(struct slicing *slicing, const struct choices *choices)
{
    for (int i = 0; i < STEERED_AXIS_COUNT; i++) {
        if (slicing->steered[i].mode == MODE_TILE && choices->axes[i].mode == NOT_CHOSEN &&
            !is_small_grid(find_grid(slicing))) {
            set_mode(slicing, i, MODE_SLICE);
            slicing->steered[i].usual.mode = MODE_SLICE;
        }
    }
}

static void choose_channels(struct slicing *slicing, const struct appearance *appearance)
{
    int axis = slicing_find_role(slicing, ROLE_CHANNELS);
    int size = axis < 0 ? 1 : slicing->slice.axes[axis].size;
    bool is_colour = slicing->steered[STEERED_CHANNELS].mode == MODE_COLOR;
    bool has_alpha = appearance->alpha >= ALPHA_STRAIGHT;
    slicing->channels = MIN(size, COMPOSITE_MAX_CHANNELS);
    if (is_colour && size > MOST_COLOURS)
        slicing->channels = has_alpha ? 4 : 3;
    int *indices = slicing->channel_indices;
    for (int c = 0; c < slicing->channels; c++)
        indices[c] = appearance->is_bgr && size >= 3 && c < 3 ? 2 - c : c;
    if (is_colour && size == 2 && has_alpha) { /* grey and alpha */
        slicing->channels = 4;
        memcpy(indices, (int[]){0, 0, 0, 1}, 4 * sizeof *indices);
    }
}

struct slicing slicing_choose(const struct array *array, const struct choices *choices)
{
    struct slicing slicing = {.slice.rank = array->rank,
                              .missing = missing_parse(array, choices_missing(choices, array))};
    struct sliced_axis *axes = slicing.slice.axes;
    for (int i = 0; i < array->rank; i++)
        axes[i] = (struct sliced_axis){.letter = array->layout[i],
                                       .is_reversed = array->axes[i].is_reversed,
                                       .role = ROLE_SLICED,
                                       .size = (int)array->axes[i].size};
    choose_plane(&slicing, array, choices->plane);
    for (int i = 0; i < STEERED_AXIS_COUNT; i++)
        if (slicing.steered[i].axis >= 0)
            steer(&slicing, array, choices, i);
    untile_large_grid(&slicing, choices);
    choose_channels(&slicing, &array->appearance);
    struct grid grid = find_grid(&slicing);
    slicing.tiles = (struct tiling){
        .count = (int)fmin(grid.count, INT32_MAX),
        .columns = (int)fmin(grid.columns, INT32_MAX),
        .width = axes[slicing_find_role(&slicing, ROLE_COLUMNS)].size,
        .height = axes[slicing_find_role(&slicing, ROLE_ROWS)].size,
    };
    return slicing;
}

bool slicing_check(const struct slicing *slicing, const struct array *array, struct error *error)
{
    bool has_extreme =
        slicing_find_role(slicing, ROLE_MAX) >= 0 || slicing_find_role(slicing, ROLE_MIN) >= 0;
    if (element_is_complex(array->element) && (has_extreme || slicing->channels > 1))
        return FAIL(error, ERROR_BAD_PARAM,
                    "an axis of complex data can be sliced, tiled or averaged: set its mode to "
                    "slice, tile or mean");
    struct grid grid = find_grid(slicing);
    struct tiling tiles = slicing->tiles;
    if (grid.count > 1 && fmax(grid.width, grid.height) > SHAPE_MAX_SIDE)
        return FAIL(
            error, ERROR_LIMIT,
            "%.0f tiles of %dx%d make a grid of %.0fx%.0f, past the limit of %d a side: set "
            "an axis's mode to slice",
            grid.count, tiles.width, tiles.height, grid.width, grid.height, SHAPE_MAX_SIDE);
    return shape_check((struct shape){(int)grid.width, (int)grid.height, 1, SAMPLE_U8}, error);
}

bool slicings_match(const struct slicing *a, const struct slicing *b)
{
    for (int i = 0; i < a->slice.rank; i++) {
        const struct sliced_axis *first = &a->slice.axes[i], *second = &b->slice.axes[i];
        if (first->role != second->role || first->letter != second->letter ||
            (first->role == ROLE_SLICED && first->index != second->index))
            return false;
    }
    bool same_missing =
        a->missing.exists == b->missing.exists && a->missing.bits == b->missing.bits;
    return a->channels == b->channels &&
           memcmp(a->channel_indices, b->channel_indices, sizeof a->channel_indices) == 0 &&
           (same_missing || !slicing_projects(a));
}

bool slicing_projects(const struct slicing *slicing)
{
    for (int i = 0; i < slicing->slice.rank; i++)
        if (role_is_projection(slicing->slice.axes[i].role))
            return true;
    return false;
}

struct box slicing_box(const struct slicing *slicing)
{
    struct box box = {0};
    for (int i = 0; i < slicing->slice.rank; i++) {
        const struct sliced_axis *axis = &slicing->slice.axes[i];
        box.start[i] = axis->role == ROLE_SLICED ? axis->index : 0;
        box.count[i] = axis->role == ROLE_SLICED     ? 1
                       : axis->role == ROLE_CHANNELS ? MIN(axis->size, COMPOSITE_MAX_CHANNELS)
                                                     : axis->size;
    }
    return box;
}

int64_t slicing_page(const struct slicing *slicing, const struct array *array)
{
    int64_t page = 0;
    for (int i = 0; i < array->page_rank; i++)
        page = page * array->axes[i].size + slicing->slice.axes[i].index;
    return page;
}
