#include "view/overlays/cells.h"

static bool fit_list(const struct slice *slice, size_t length, bool counts_channels,
                     struct list_axes *list)
{
    size_t pictures = 1;
    list->count = 0;
    for (int i = 0; i < slice->rank && pictures < length; i++) {
        const struct sliced_axis *axis = &slice->axes[i];
        bool is_skipped = axis->letter == 'C' && (!counts_channels || axis->role == ROLE_CHANNELS);
        if (axis->letter == 'H' || axis->letter == 'W' || is_skipped)
            continue;
        list->axes[list->count++] = i;
        pictures *= axis->size;
    }
    return pictures == length;
}

bool cells_fit_list(const struct cells *cells, size_t length, struct list_axes *list)
{
    return fit_list(&cells->slice, length, false, list) ||
           fit_list(&cells->slice, length, true, list);
}

/* The indices that a cell shows along an axis. */
struct run {
    int first, count;
};

static struct run find_run(const struct slice *slice, int cell, int axis)
{
    const struct sliced_axis *own = &slice->axes[axis];
    if (own->role == ROLE_SLICED)
        return (struct run){own->index, 1};
    if (own->role != ROLE_TILED)
        return (struct run){0, own->size};
    for (int i = slice->rank - 1; i > axis; i--)
        cell /= slice->axes[i].role == ROLE_TILED ? slice->axes[i].size : 1;
    return (struct run){cell % own->size, 1};
}

void cells_visit(const struct cells *cells, int cell, const struct list_axes *list,
                 void (*visit)(void *context, size_t entry), void *context)
{
    struct run runs[ARRAY_MAX_AXES];
    size_t count = 1;
    for (int i = 0; i < list->count; i++) {
        runs[i] = find_run(&cells->slice, cell, list->axes[i]);
        count *= runs[i].count;
    }
    for (size_t number = 0; number < count; number++) {
        size_t entry = 0, rest = number;
        for (int i = 0; i < list->count; i++) {
            entry = entry * cells->slice.axes[list->axes[i]].size + runs[i].first +
                    rest % runs[i].count;
            rest /= runs[i].count;
        }
        visit(context, entry);
    }
}

bool cells_show_xy(const struct cells *cells)
{
    for (int i = 0; i < cells->slice.rank; i++)
        if (cells->slice.axes[i].role == ROLE_ROWS)
            return cells->slice.axes[i].letter == 'H';
    return false;
}

void cells_locate(const struct cells *cells, int cell, struct cell_axis xy[2])
{
    const struct tiling *tiles = &cells->tiles;
    int column = cell % tiles->columns, row = cell / tiles->columns;
    xy[0] = (struct cell_axis){column * tiles->width, tiles->width};
    xy[1] = (struct cell_axis){row * tiles->height, tiles->height};
    for (int i = 0; i < cells->slice.rank; i++) {
        const struct sliced_axis *axis = &cells->slice.axes[i];
        if (axis->role == ROLE_COLUMNS || axis->role == ROLE_ROWS)
            xy[axis->role == ROLE_ROWS].is_reversed = axis->is_reversed;
    }
}
