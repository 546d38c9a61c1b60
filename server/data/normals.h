/* Normals of geometry in host memory: N x 3 floats with no gaps. */
#pragma once

#include "data/geometry.h"

/* Adds the attribute: at each vertex the mean of its triangles' normals, weighted by their areas.
 */
bool normals_add(struct geometry *geometry, struct error *error);

/* Scales each to a length of 1, in place. One with no direction becomes zeros. */
void normals_normalise(struct array *normals);
