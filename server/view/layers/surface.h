/* Triangles over vertices that kernels write, drawn by GL. It is opened on a loader thread; the
 * rest is for the render thread. */
#pragma once

#include "view/layers/drawing.h"

enum { SURFACE_MAX_TRIANGLES = 1 << 28 };

struct surface;

/* Where kernels put a surface's vertices, and a normal of three floats for each. */
struct surface_memory {
    struct vertices vertices;
    float *normals;
    struct bounds *bounds;
};

/* Opens `*surface`, and calls drawing_declare(). Without OpenGL it leaves NULL there and a notice
 * in the pass, which then starts as points. */
bool surface_offer(struct surface **surface, struct pass *pass, struct gpu *gpu,
                   enum initial_draw draw, struct error *error);

/* Accepts NULL. */
void surface_close(struct surface *surface);

/* Copies three indices for each triangle, and a face number if `faces` is not NULL. */
bool surface_set_triangles(struct surface *surface, const uint32_t *indices, const uint32_t *faces,
                           size_t count, struct error *error);

typedef bool surface_writer(void *context, const struct pass_run *run,
                            const struct surface_memory *memory, struct error *error);

/* Maps the vertex buffer, has `write` queue the kernels that fill it, and measures the result. */
bool surface_write(struct surface *surface, const struct pass_run *run, int vertex_count,
                   enum paint paint, surface_writer *write, void *context, struct error *error);

/* As vertices_download(), for the `count` vertices that were written last. */
struct blob *surface_download(struct surface *surface, int count, struct error *error);

/* Fills the wanted outputs. */
bool surface_draw(struct surface *surface, const struct pass_run *run,
                  const struct drawing *drawing, struct error *error);
