/* From a user's text to a linked program, on the loader thread. */
#pragma once

#include "passes/shader/glsl.h"
#include "passes/shader/uniforms.h"

struct stage {
    struct glsl unit;
    struct dialect code;
};

/* All zeros at first. */
struct stages {
    struct stage fragment;
    struct stage vertex; /* empty unless there is a .vs file */
    char *vertex_path;
};

/* Reads the shader whose text is `code`, and the .vs file beside it. */
bool stages_read(struct stages *stages, struct pass *pass, const struct pass_spec *spec,
                 const char *code, struct error *error);

/* Leaves the program in `painter`. It is a compute shader if the GPU is better at those and the
 * shader can be one; if it cannot, a notice says why. */
bool stages_compile(const struct stages *stages, const struct scope *scope, const struct gpu *gpu,
                    struct painter *painter, struct error *error);

void stages_release(struct stages *stages);
