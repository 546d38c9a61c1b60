#include "view/overlays/shapes.h"

#include "base/base64.h"
#include "base/memory.h"
#include "kernels/display/labels.h"
#include "view/display/classes.h"

enum { MOST_CLASS_COLOURS = 256 };

static const struct {
    const char *name, *counts;
    int numbers; /* of each shape: x and y, in turn */
} kinds[SHAPE_KIND_COUNT] = {
    [SHAPE_BOXES] = {"boxes", "box_counts", 4},
    [SHAPE_MARKS] = {"marks", "mark_counts", 2},
};

/* The shapes of one kind, and what has been written of them. */
struct shape_list {
    const struct array *array;
    const json_t *names; /* one for each row, or NULL */
    struct list_axes axes;
    int64_t *starts; /* the first row of each entry, and the end of the last. NULL for no shapes */

    struct cell_axis cell[2];
    double scale[2];
    float *numbers;
    json_t *written_names;
    int count, room;
};

static bool fit_list(const struct shapes *shapes, size_t length, const char *name,
                     struct list_axes *axes, struct error *error)
{
    return cells_fit_list(&shapes->cells, length, axes) ||
           FAIL(error, ERROR_BAD_PARAM,
                "The %s are not shown: they are for %zu pictures, and that is not how many the "
                "array has. If its layout is wrong, set data.layout, or pass layout= to show().",
                name, length);
}

/* A recording may have been edited, so nothing is taken for granted. */
static bool open_list(const struct shapes *shapes, enum shape_kind kind, struct shape_list *list,
                      struct error *error)
{
    const struct array *array = &shapes->arrays[kind];
    const json_t *counts = json_object_get(shapes->info, kinds[kind].counts);
    size_t length = counts ? json_array_size(counts) : 1;
    *list = (struct shape_list){array};
    if (!array->memory)
        return true;
    if (array->rank != 2 || array->axes[1].size != kinds[kind].numbers ||
        array->residence != ARRAY_ON_HOST)
        return FAIL(error, ERROR_BAD_FILE, "The %s are not shown: they must be N x %d.",
                    kinds[kind].name, kinds[kind].numbers);
    if (!fit_list(shapes, length, kinds[kind].name, &list->axes, error))
        return false;
    int64_t rows = array->axes[0].size;
    list->starts = memory_zeroed(length + 1, sizeof *list->starts);
    for (size_t i = 0; i < length; i++) {
        int64_t count = counts ? json_integer_value(json_array_get(counts, i)) : rows;
        list->starts[i + 1] = list->starts[i] + MAX(MIN(count, rows - list->starts[i]), 0);
    }
    return true;
}

static void close_list(struct shape_list *list)
{
    free(list->starts);
    free(list->numbers);
    json_decref(list->written_names);
}

/* Marks of an integer type are indices, such as an argmax's, and so mean the pixel's centre. */
static bool place_row(const struct shape_list *list, int64_t row, float *to)
{
    const struct array *array = list->array;
    int numbers = (int)array->axes[1].size;
    double shift = numbers == 2 && element_is_integer(array->element) ? 0.5 : 0;
    bool is_finite = true;
    for (int i = 0; i < numbers; i++) {
        const struct cell_axis *axis = &list->cell[i % 2];
        const uint8_t *at = array->data + row * array->axes[0].stride + i * array->axes[1].stride;
        double value = element_value(at, array->element, array->is_swapped) + shift;
        value = axis->start + (axis->is_reversed ? axis->size - value : value);
        to[i] = saturate_double(value * list->scale[i % 2]);
        is_finite &= isfinite(value);
    }
    return is_finite;
}

static void write_entry(void *context, size_t entry)
{
    struct shape_list *list = context;
    size_t numbers = list->array->axes[1].size;
    int64_t end = list->starts[entry + 1];
    for (int64_t row = list->starts[entry]; row < end && list->room > 0; row++) {
        list->room--;
        if (!place_row(list, row, list->numbers + list->count * numbers))
            continue;
        list->count++;
        if (list->names) {
            json_t *name = json_array_get(list->names, row);
            json_array_append(list->written_names, json_is_string(name) ? name : json_null());
        }
    }
}

static void find_scale(const struct cells *cells, const struct shape_options *options,
                       double scale[2])
{
    scale[0] = (double)options->width / cells->width;
    scale[1] = (double)options->height / cells->height;
}

static json_t *write_area(const struct cell_axis cell[2], const double scale[2])
{
    return json_pack("[ffff]", cell[0].start * scale[0], cell[1].start * scale[1],
                     cell[0].size * scale[0], cell[1].size * scale[1]);
}

static json_t *write_cells(const struct cells *cells, struct shape_list *list)
{
    json_t *written = json_array();
    for (int cell = 0; cell < cells->tiles.count && list->room > 0; cell++) {
        int before = list->count;
        cells_locate(cells, cell, list->cell);
        cells_visit(cells, cell, &list->axes, write_entry, list);
        if (list->count > before)
            json_array_append_new(written,
                                  json_pack("{so si}", "area", write_area(list->cell, list->scale),
                                            "count", list->count - before));
    }
    return written;
}

/* The numbers go as bytes: writing 10,000 boxes in decimals would hold up the render thread. */
static json_t *write_kind(const struct shapes *shapes, enum shape_kind kind,
                          const struct shape_options *options)
{
    struct shape_list list;
    struct error told_by_check;
    if (!options->shows[kind] || !open_list(shapes, kind, &list, &told_by_check) || !list.starts)
        return NULL;
    size_t shape_size = kinds[kind].numbers * sizeof *list.numbers;
    list.room = (int)MIN(list.array->axes[0].size * shapes->cells.tiles.count, MOST_SHAPES);
    list.numbers = memory_zeroed(list.room, shape_size);
    if (kind == SHAPE_BOXES && options->shows_names)
        list.names = json_object_get(shapes->info, "box_names");
    list.written_names = list.names ? json_array() : NULL;
    find_scale(&shapes->cells, options, list.scale);
    json_t *cells = write_cells(&shapes->cells, &list);
    json_t *written = list.count == 0
                          ? NULL
                          : json_pack("{sO so sO*}", "cells", cells, "xy",
                                      base64_to_json(list.numbers, list.count * shape_size),
                                      "names", list.written_names);
    json_decref(cells);
    close_list(&list);
    return written;
}

/* So that a box takes the colour of the mask's class of the same name. */
static json_t *write_class_colours(const json_t *names)
{
    json_t *colours = json_object(), *name;
    const char *key;
    json_object_foreach ((json_t *)names, key, name) {
        unsigned long long label = strtoll(key, NULL, 10);
        if (label != 0 && json_is_string(name) && json_object_size(colours) < MOST_CLASS_COLOURS)
            json_object_set_new(colours, json_string_value(name),
                                write_colour(label_colour(label)));
    }
    return colours;
}

json_t *shapes_write(const struct shapes *shapes, const struct shape_options *options)
{
    if (!cells_show_xy(&shapes->cells))
        return NULL;
    json_t *boxes = write_kind(shapes, SHAPE_BOXES, options);
    json_t *marks = write_kind(shapes, SHAPE_MARKS, options);
    if (!boxes && !marks)
        return NULL;
    const json_t *names = json_object_get(shapes->info, "names");
    if (names && json_object_get(boxes, "names"))
        json_object_set_new(boxes, "colours", write_class_colours(names));
    return json_pack("{so* so*}", "boxes", boxes, "marks", marks);
}

struct entry_count {
    size_t count, last;
};

static void count_entry(void *context, size_t entry)
{
    struct entry_count *seen = context;
    *seen = (struct entry_count){seen->count + 1, entry};
}

/* A cell that merges several pictures has no one caption. */
static const char *caption_of(const struct cells *cells, int cell, const struct list_axes *axes,
                              const json_t *captions)
{
    struct entry_count seen = {0};
    cells_visit(cells, cell, axes, count_entry, &seen);
    return seen.count == 1 ? json_string_value(json_array_get(captions, seen.last)) : NULL;
}

json_t *shapes_write_captions(const struct shapes *shapes, const struct shape_options *options)
{
    const struct cells *cells = &shapes->cells;
    const json_t *captions = json_object_get(shapes->info, "caption");
    struct list_axes axes;
    if (json_string_length(captions) > 0)
        return json_pack("[{sO}]", "text", captions);
    if (!json_is_array(captions) || !cells_fit_list(cells, json_array_size(captions), &axes))
        return NULL;
    json_t *written = json_array();
    double scale[2];
    find_scale(cells, options, scale);
    for (int cell = 0; cell < MIN(cells->tiles.count, MOST_CAPTIONS); cell++) {
        const char *text = caption_of(cells, cell, &axes, captions);
        struct cell_axis place[2];
        cells_locate(cells, cell, place);
        if (text && text[0])
            json_array_append_new(
                written, json_pack("{ss so*}", "text", text, "area",
                                   cells->tiles.count > 1 ? write_area(place, scale) : NULL));
    }
    return written;
}

static bool check_kind(const struct shapes *shapes, enum shape_kind kind, struct error *error)
{
    struct shape_list list;
    if (!open_list(shapes, kind, &list, error))
        return false;
    bool repeats = list.starts && list.axes.count == 0;
    close_list(&list);
    return !repeats || list.array->axes[0].size * shapes->cells.tiles.count <= MOST_SHAPES ||
           FAIL(error, ERROR_LIMIT,
                "The %s repeat in each tile, and only the first %d are drawn. Show one slice to "
                "see all of its own.",
                kinds[kind].name, MOST_SHAPES);
}

bool shapes_check(const struct shapes *shapes, struct error *error)
{
    const json_t *captions = json_object_get(shapes->info, "caption");
    struct list_axes axes;
    return check_kind(shapes, SHAPE_BOXES, error) && check_kind(shapes, SHAPE_MARKS, error) &&
           (!json_is_array(captions) ||
            fit_list(shapes, json_array_size(captions), "captions", &axes, error));
}
