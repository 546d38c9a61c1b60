/* A picture cut into regions, and which of them have changed. For the render thread. */
#pragma once

#include "gpu/image.h"

enum { PICTURE_MAX_SIDE = 8192, GRID_MAX_REGIONS = 1024 };

/* Regions are numbered row by row. Those at the right and bottom edges may be smaller. */
struct grid {
    int width, height;               /* of the picture */
    int region_width, region_height; /* multiples of 16 */
};

struct region {
    int x, y, width, height;
};

/* The picture as one region. */
struct grid grid_whole(int width, int height);

int grid_columns(struct grid grid);
int grid_count(struct grid grid);
struct region grid_region(struct grid grid, int index);

/* Refuses a picture that is not rgba8 or is too large, and a grid that does not fit it. */
bool grid_check(struct grid grid, const struct image *picture, struct error *error);

/* Remembers the last picture that it saw. */
struct changes;

struct changes *changes_create(struct gpu *gpu);
void changes_destroy(struct changes *changes);

/* Queues an exact comparison of colours with the last picture. Each region that differs, or all if
 * the grid does, gets `version`, which must rise from call to call. */
bool changes_submit(struct changes *changes, struct image *picture, struct grid grid,
                    uint32_t version, struct error *error);

/* After gpu_wait(): the version in which each region last changed. */
const uint32_t *changes_versions(const struct changes *changes);

/* The same for kernels, which need no wait. */
const uint32_t *changes_device_versions(const struct changes *changes);
