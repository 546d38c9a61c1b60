/* A cell is the part of a sliced image that shows one of a batch's pictures: a tile, or else the
 * whole. This finds which entries of a list, with one for each picture, belong in which cell. */
#pragma once

#include <stddef.h>

#include "base/meaning.h"

struct cells {
    struct slice slice;
    struct tiling tiles; /* it has one tile if no axis is tiled */
    int width, height;   /* of the image */
};

/* The axes that a list's entries are counted along, the last of them fastest. */
struct list_axes {
    int count, axes[ARRAY_MAX_AXES];
};

/* Takes as many of the leading axes as make up `length` pictures. So the list for a batch of
 * volumes may have an entry for each volume, or for each slice. False if no number of them does. */
bool cells_fit_list(const struct cells *cells, size_t length, struct list_axes *list);

/* Calls `visit` for each entry that the cell shows. A projection shows all along its axis. */
void cells_visit(const struct cells *cells, int cell, const struct list_axes *list,
                 void (*visit)(void *context, size_t entry), void *context);

/* Whether the image's rows and columns are the data's own, and not those of a side view. */
bool cells_show_xy(const struct cells *cells);

/* Leads from pixels of one picture of the data to pixels of the image, along x or y. */
struct cell_axis {
    double start, size; /* of the cell */
    bool is_reversed;
};

void cells_locate(const struct cells *cells, int cell, struct cell_axis xy[2]);
