/* A sheet is one picture as small PNG files. Workers make it, a few files at a time, so that other
 * work never waits long for them. */
#pragma once

#include "sinks/delivery/edition.h"

enum {
    PIECE_WIDTH = 128,
    PIECE_HEIGHT = 64,
    MAX_PIECES = (PICTURE_MAX_SIDE / PIECE_WIDTH) * (PICTURE_MAX_SIDE / PIECE_HEIGHT),
};

struct sheet;

/* Called once, on a worker. The sheet is complete unless it has been abandoned or has an error. */
typedef void sheet_callback(void *context, struct sheet *sheet);

struct sheet {
    struct edition edition;
    struct grid grid;
    struct blob **files;
    atomic_bool is_abandoned; /* any thread may set it, to end the work early */
    struct error error;
    /* Private. */
    struct bitmap picture;
    atomic_int next, working;
    sheet_callback *done;
    void *context;
};

struct grid sheet_grid(int width, int height);

/* Takes over `picture`. Pieces that have not changed are shared with `last`, which may be NULL. */
struct sheet *sheet_start(const struct edition *edition, struct bitmap *picture,
                          const struct sheet *last, sheet_callback *done, void *context);

/* Not before the callback. Accepts NULL. */
void sheet_free(struct sheet *sheet);
