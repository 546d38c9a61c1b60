/* Cuts faces into triangles: a convex one into a fan, and any other by ear clipping. */
#pragma once

#include "sources/meshes/list.h"

/* Private. Its lists are kept from face to face. */
struct polygon_cutter {
    const struct array *positions;
    struct list ring, tree, queue;
    int64_t tests_left;
};

struct polygon_cutter polygon_cutter_start(const struct array *positions);

/* Writes `count - 2` triangles, which turn the way that the face does. `count` is at least 3. It
 * fails for faces that would take minutes, as millions of corners in a random order would. */
bool polygon_cut(struct polygon_cutter *cutter, const uint32_t *corners, uint32_t count,
                 uint32_t *triangles, struct error *error);

void polygon_cutter_release(struct polygon_cutter *cutter);
