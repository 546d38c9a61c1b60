/* The text of one shader stage: its files joined, and run through glslang's preprocessor. */
#pragma once

#include "passes/includes.h"

struct glsl {
    const char *path;
    char *code;
    struct origin *origins; /* one for each line of the code */
    int line_count;
    struct includer includer; /* holds the paths that the origins point to */
    bool mentions_keys; /* "key" stands in it, outside comments and before macros are expanded */
};

/* Joins spec->common and `code`, with what they #include, and declares each #iUniform in `pass`.
 * The unit lives no longer than `path` and the spec. Without a #version line the macros are WebGL
 * 2's. Release the unit whether or not this succeeds. */
bool glsl_read(struct glsl *unit, struct pass *pass, const struct pass_spec *spec, const char *path,
               const char *code, struct error *error);

/* For compiling `code`, whose lines are numbered as the unit's are. */
struct program_stage glsl_stage(const struct glsl *unit, unsigned type, const char *code);

void glsl_release(struct glsl *unit);
