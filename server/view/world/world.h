/* The 3-D world: draws a frame's layers under one camera into one colour and depth, over a
 * program's own picture if that has a depth.
 *
 * It is part of a pass, whose functions of the same names call these. It is opened on a loader
 * thread, and the rest is for the render thread. */
#pragma once

#include "data/pass.h"

enum world_output {
    WORLD_COLOUR,
    WORLD_DEPTH,
    WORLD_MASK,
    WORLD_INDEX,
    WORLD_FACE,
    WORLD_NORMAL,
    WORLD_BARYCENTRIC,
    WORLD_OUTPUT_COUNT,
};

struct world;

/* Whether a frame is the world's to show. A picture with neither depth nor camera is not. */
bool world_suits(const struct frame *frame);

/* Appends the camera's parameters and the background to those of `pass`, and names its outputs.
 * A layer's parameters start with its name, but those of `own_layer` are named as the pass's own.
 * That is a literal, or NULL for the only layer of a frame that has one. */
struct world *world_open(struct pass *pass, struct gpu *gpu, const char *own_layer,
                         struct error *error);

/* Also brings pass->layer_params up to date with run->frame. */
void world_fit_params(struct world *world, const struct pass_run *run, struct param *params);

/* Draws run->frame. If that has a picture, run->inputs[0] is its image. It waits for the GPU when
 * the camera is fitted. */
bool world_run(struct world *world, const struct pass_run *run, struct error *error);

void world_finish(struct world *world);
void world_annotate(const struct world *world, struct annotations *annotations);
void world_report(const struct world *world, json_t *stats);

/* Adds "layer", "position" and "depth", and for a layer replaces the pixel's value with its own.
 * It adds nothing unless `frame` has the data that was drawn. It waits for the GPU. */
bool world_probe(struct world *world, const struct frame *frame, int x, int y, json_t *answer,
                 struct error *error);

void world_trim(struct world *world);

/* Accepts NULL. */
void world_close(struct world *world);
