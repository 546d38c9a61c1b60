/* The values that a shader is given: ISF's, Shadertoy's, its parameters, and its channels' sizes.
 */
#pragma once

#include "passes/shader/channels.h"

/* What a shader may name. */
struct scope {
    struct pass *pass;
    const json_t *header;
    struct channels *channels;
};

struct uniforms {
    struct uniform *items; /* those that the linked program uses */
    int count;
    bool has_fixed_date; /* so that frames are the same on every run */
};

/* One step of a frame. */
struct drawing {
    const struct pass_run *run;
    int step;
    struct shape shape; /* of what it draws into */
};

/* Declares what `code` uses and has not declared itself. */
void uniforms_declare(const struct scope *scope, const struct dialect *code, FILE *out);

/* Finds what the program uses. That sets the pass's `uses`, and which channels are sampled. */
void uniforms_find(struct uniforms *uniforms, const struct scope *scope, unsigned program);

/* After channels_bind(). */
void uniforms_set(struct uniforms *uniforms, const struct scope *scope, unsigned program,
                  const struct drawing *drawing);

/* What code sees of a parameter that is one number. */
double uniforms_param_number(const struct scope *scope, const struct value *values, int index);

void uniforms_release(struct uniforms *uniforms);
