/* One picture as small PNG files. Workers make them, a few files at a time, so that other
 * work never waits long for them. */
#pragma once

#include "sinks/delivery/change_map.h"

enum {
    TILE_WIDTH = 128,
    TILE_HEIGHT = 64,
    MAX_TILES = (PICTURE_MAX_SIDE / TILE_WIDTH) * (PICTURE_MAX_SIDE / TILE_HEIGHT),
};

struct lossless_tiles;

/* Called once, on a worker. The tiles are complete unless they are abandoned or have an error. */
typedef void lossless_tiles_callback(void *context, struct lossless_tiles *lossless);

struct lossless_tiles {
    struct change_map map;
    struct grid grid;
    struct blob **files;
    atomic_bool is_abandoned; /* any thread may set it, to end the work early */
    struct error error;
    /* Private. */
    struct bitmap picture;
    atomic_int next, working;
    lossless_tiles_callback *done;
    void *context;
};

struct grid lossless_tiles_grid(int width, int height);

/* Takes over `picture`. Tiles that have not changed are shared with `last`, which may be NULL. */
struct lossless_tiles *lossless_tiles_start(const struct change_map *map, struct bitmap *picture,
                                            const struct lossless_tiles *last,
                                            lossless_tiles_callback *done, void *context);

/* Not before the callback. Accepts NULL. */
void lossless_tiles_free(struct lossless_tiles *lossless);
