#include "sinks/delivery/change_map.h"

#include "base/memory.h"

enum { LEAST_CELL_WIDTH = 128, LEAST_CELL_HEIGHT = 64, LEAST_BAND_PIXELS = 128 << 10 };

struct grid cut_picture(int width, int height, enum cut cut)
{
    struct grid grid = grid_whole(width, height);
    int cell_width = MAX(roundup(howmany(width, CHANGE_MAP_SIDE), 16), LEAST_CELL_WIDTH);
    int cell_height = MAX(roundup(howmany(height, CHANGE_MAP_SIDE), 16), LEAST_CELL_HEIGHT);
    if (cut == CUT_CELLS)
        return (struct grid){width, height, cell_width, cell_height};
    if (cut == CUT_BANDS)
        grid.region_height =
            MIN(roundup(LEAST_BAND_PIXELS / width, cell_height), grid.region_height);
    return grid;
}

struct region grid_span(struct grid grid, struct region area)
{
    int column = area.x / grid.region_width, row = area.y / grid.region_height;
    return (struct region){column, row, howmany(area.x + area.width, grid.region_width) - column,
                           howmany(area.y + area.height, grid.region_height) - row};
}

/* The pixels of the full picture that go into a region of a shrunken one. */
static struct region enlarge(struct region region, struct grid from, struct grid to)
{
    int x = region.x * to.width / from.width, y = region.y * to.height / from.height;
    return (struct region){x, y, howmany((region.x + region.width) * to.width, from.width) - x,
                           howmany((region.y + region.height) * to.height, from.height) - y};
}

uint32_t change_map_version_of(const struct change_map *map, struct grid grid, int index)
{
    struct grid cells = map->cells;
    struct region span = grid_span(cells, enlarge(grid_region(grid, index), grid, cells));
    int columns = grid_columns(cells);
    uint32_t newest = 0;
    for (int row = span.y; row < span.y + span.height; row++)
        for (int column = span.x; column < span.x + span.width; column++)
            newest = MAX(newest, map->versions[row * columns + column]);
    return newest;
}

double change_map_pixels_since(const struct change_map *map, uint32_t version)
{
    double pixels = 0;
    for (int i = 0; i < grid_count(map->cells); i++) {
        struct region cell = grid_region(map->cells, i);
        if (map->versions[i] > version)
            pixels += cell.width * cell.height;
    }
    return pixels;
}
