/* Builds a list of vertices, as base/meaning.h lays it out. */
#pragma once

#include "base/bitmap.h"
#include "base/meaning.h"

/* Refuses a count of 0, and one past the limit. */
bool vertices_shape(int64_t count, struct shape *shape, struct error *error);

/* Positions are stored relative to the first finite one, which is subtracted in double precision:
 * as floats, a survey's coordinates would snap to a grid of half a metre. */
struct vertex_writer {
    float *next;
    double origin[3];
    bool has_origin;
};

/* Allocates `bitmap`, for `count` calls of vertices_add(). */
bool vertices_start(struct vertex_writer *writer, struct bitmap *bitmap, int64_t count,
                    struct error *error);

/* `colour` holds the bits of the fourth sample. */
void vertices_add(struct vertex_writer *writer, const double position[3], uint32_t colour);
