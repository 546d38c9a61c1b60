/* The parameters and outputs that every pass which draws geometry has. */
#pragma once

#include "data/pass.h"
#include "kernels/cloud.h"

/* A cloud has the first CLOUD_OUTPUTS of these, with a point's index for the face. */
enum output {
    OUTPUT_COLOUR,
    OUTPUT_DEPTH,
    OUTPUT_MASK,
    OUTPUT_FACE,
    OUTPUT_NORMAL,
    OUTPUT_BARYCENTRIC,
    OUTPUT_COUNT,
};

/* How geometry is drawn until its user says otherwise. */
enum initial_draw {
    ONLY_POINTS,      /* it has no triangles */
    STARTS_AS_POINTS, /* it has, but starts as points */
    STARTS_AS_SURFACE,
    STARTS_AS_FACETS, /* a surface that starts with flat shading */
};

/* How one frame is drawn. */
struct drawing {
    int width, height;
    struct camera camera;
    bool is_surface, is_flat;
    int point_size; /* 0 to choose by the number of points */
    enum colouring colouring;
    unsigned palette[PALETTE_SIZE];
    float shading, background[4];
};

/* Appends the parameters to those of `pass`, and names its outputs. */
bool drawing_declare(struct pass *pass, enum initial_draw draw, struct error *error);

/* `first_param` is how many parameters the pass had before drawing_declare(). */
struct drawing drawing_read(const struct pass *pass, int first_param, const struct pass_run *run,
                            enum paint paint);

bool drawing_wants(const struct pass_run *run, enum output output);

/* Reserves an output, and sets its meaning. */
bool drawing_reserve(const struct drawing *drawing, const struct pass_run *run, enum output output,
                     struct error *error);
