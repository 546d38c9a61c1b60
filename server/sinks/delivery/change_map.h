/* What is known of a picture besides its pixels: where it came from, and when each of its cells
 * last changed. From that follows what a viewer lacks, whatever it has skipped. */
#pragma once

#include "encode/regions.h"

enum { CHANGE_MAP_SIDE = 8, CHANGE_MAP_MAX_CELLS = CHANGE_MAP_SIDE * CHANGE_MAP_SIDE };

struct stamp {
    uint32_t version; /* counts the pictures that differed from the one before; 0 for none */
    uint32_t revision;
    int64_t rendered_at;
    float shown[4];
};

struct change_map {
    struct stamp stamp;
    struct grid cells;
    uint32_t versions[CHANGE_MAP_MAX_CELLS];
};

/* How a picture is cut into files. Each costs a header, and browsers decode them side by side. */
enum cut {
    CUT_CELLS, /* for a picture of which little changes */
    CUT_BANDS, /* rows of cells, for one of which most does */
    CUT_WHOLE,
};

struct grid cut_picture(int width, int height, enum cut cut);

/* When a region last changed. `grid` may be of any scale and cut. */
uint32_t change_map_version_of(const struct change_map *map, struct grid grid, int index);

/* How many pixels lie in cells that changed after `version`. */
double change_map_pixels_since(const struct change_map *map, uint32_t version);

/* The columns and rows of the regions of `grid` that an area touches. */
struct region grid_span(struct grid grid, struct region area);
