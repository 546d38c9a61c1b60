/* Draws a grid of vertices that a kernel computes anew for each frame, as points or as a surface
 * that joins neighbours. It is opened on a loader thread; the rest is for the render thread. */
#pragma once

#include "data/pass.h"
#include "kernels/vertices.h"

enum { GRID_MAX_VERTICES = 1 << 27 };

struct grid;

/* Queues filling `vertices`, an rgba32f plane of the grid's size. */
typedef bool grid_filler(struct pass *pass, const struct pass_run *run,
                         const struct plane *vertices, struct error *error);

struct grid_options {
    grid_filler *fill;
    enum paint paint;
    bool starts_as_points;
};

/* Adds the parameters and outputs of geometry to `pass`. */
struct grid *grid_open(struct pass *pass, struct gpu *gpu, struct grid_options options,
                       struct error *error);

bool grid_draw(struct grid *grid, const struct pass_run *run, int width, int height,
               struct error *error);

/* After grid_draw(): queues a copy of the positions to the host, as N x 3 floats. */
bool grid_download(struct grid *grid, struct array *positions, struct error *error);

/* Accepts NULL. */
void grid_close(struct grid *grid);
