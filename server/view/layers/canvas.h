/* The framebuffers that triangles are drawn into. For the render thread. */
#pragma once

#include "view/layers/drawing.h"

/* All zeros is a canvas that has not been used. */
struct canvas {
    bool is_smooth; /* it has several samples a pixel, in a colour buffer of its own */
    int width, height;
    size_t size;
    unsigned framebuffer, depth, samples, resolved;
};

/* Each binds and clears a canvas: the first for the picture, with smooth edges, and the second for
 * the other wanted outputs, which take the middle of each pixel. */
bool canvas_begin_picture(struct canvas *canvas, const struct pass_run *run,
                          const struct drawing *drawing, struct error *error);
bool canvas_begin_data(struct canvas *canvas, const struct pass_run *run,
                       const struct drawing *drawing, struct error *error);

/* Leaves what was drawn in the outputs. */
void canvas_end(struct canvas *canvas);

void canvas_release(struct canvas *canvas, struct gpu *gpu);
