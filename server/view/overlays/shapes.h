/* Writes a frame's boxes, marks and captions as the annotations that proto/README.md describes, in
 * pixels of the data on show. */
#pragma once

#include <jansson.h>

#include "data/array.h"
#include "view/overlays/cells.h"

enum shape_kind { SHAPE_BOXES, SHAPE_MARKS, SHAPE_KIND_COUNT };

/* A tiled picture may repeat the same shapes in many cells. These bound what one picture sends. */
enum { MOST_SHAPES = 100000, MOST_CAPTIONS = 4096 };

struct shapes {
    struct array arrays[SHAPE_KIND_COUNT]; /* on the host, with a row for each; or zeroed */
    json_t *info;                          /* the frame's, or NULL */
    struct cells cells;
};

struct shape_options {
    int width, height; /* of the data on show, which a pass may have resized */
    bool shows[SHAPE_KIND_COUNT], shows_names;
};

/* Each gives NULL if there is nothing to draw. What does not fit the picture is left out. */
json_t *shapes_write(const struct shapes *shapes, const struct shape_options *options);
json_t *shapes_write_captions(const struct shapes *shapes, const struct shape_options *options);

/* Fails, with a sentence for the user, if something would be left out. */
bool shapes_check(const struct shapes *shapes, struct error *error);
