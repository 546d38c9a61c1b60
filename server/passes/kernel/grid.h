/* Draws a grid of vertices that a kernel computes anew for each frame, as points or as a surface
 * that joins neighbours. It is opened on a loader thread; the rest is for the render thread. */
#pragma once

#include "passes/kernel/layout.h"
#include "passes/world_pass.h"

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

/* Gives `pass` a world, with its parameters and outputs. */
struct grid *grid_open(struct world_pass *pass, const struct pass_spec *spec,
                       struct grid_options options, struct error *error);

void grid_fit_params(struct grid *grid, const struct pass_run *run, struct param *params);

bool grid_draw(struct grid *grid, const struct pass_run *run, int width, int height,
               struct error *error);

/* After grid_draw(): as world_probe(). */
bool grid_probe(struct grid *grid, int x, int y, json_t *answer, struct error *error);

/* After grid_draw(): queues a copy of the positions to the host, as N x 3 floats. */
bool grid_download(struct grid *grid, struct array *positions, struct error *error);

/* Closes the world too. Accepts NULL. */
void grid_close(struct grid *grid);
