/* Runs a program over every pixel of an image, by drawing into a framebuffer or by a compute
 * dispatch. For the render thread, since framebuffers belong to one context. */
#pragma once

#include "gpu/image.h"

/* Even, so that a group holds whole quads for derivatives. */
enum { GROUP_WIDTH = 8, GROUP_HEIGHT = 8 };

struct painter {
    unsigned program;
    bool is_compute;
    bool has_vertex_shader; /* the user's own, which may leave pixels uncovered */
    bool keeps_discarded;   /* a discarded pixel keeps its old value, and does not become zero */
    unsigned framebuffers[2], vertex_array;
};

/* The program's textures must be bound, and its uniforms set. */
bool painter_draw(struct painter *painter, struct image *target, struct error *error);

/* Scales `from` to fill `to`. */
bool painter_copy(struct painter *painter, struct image *to, struct image *from, bool upside_down,
                  struct error *error);

void painter_release(struct painter *painter);
