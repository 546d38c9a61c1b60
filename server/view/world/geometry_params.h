/* The parameters of points, meshes and lines, and the colouring that they choose. */
#pragma once

#include "data/geometry.h"
#include "kernels/world/surface.h"
#include "view/world/layer.h"

enum geometry_param {
    GEOMETRY_DRAW,
    GEOMETRY_COLOR_BY,
    GEOMETRY_COLORMAP,
    GEOMETRY_RANGE,
    GEOMETRY_COLOR,
    GEOMETRY_SHADING,
    GEOMETRY_POINT_SIZE,
    GEOMETRY_LINE_WIDTH,
    GEOMETRY_PARAM_COUNT,
};

/* The options of `draw`. */
enum { DRAW_POINTS, DRAW_SMOOTH, DRAW_FLAT };

extern const struct param geometry_params[GEOMETRY_PARAM_COUNT];

/* The options of `color_by`, which end in NULL. */
struct colour_choices {
    const char *names[3 + GEOMETRY_MAX_ATTRIBUTES + 1];
};

/* Suits `params` to the item. They borrow `choices`, which borrows from the item. An item's info
 * may have "draw", the option that it starts with. */
void geometry_fit_params(const struct item *item, struct param *params,
                         struct colour_choices *choices);

void geometry_hide_params(const struct layer *layer, struct param *params);

/* Whether its faces are drawn, and not its vertices. */
bool geometry_shows_faces(const struct layer *layer);

/* Sets the colouring, the range and the shading of `drawn`. Returns the attribute that its paint
 * must be a view of, or NULL. */
const struct attribute *geometry_choose_colouring(const struct layer *layer,
                                                  struct drawn_layer *drawn);
