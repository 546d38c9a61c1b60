/* A control as a program declares it, and its JSON for the server. */
#pragma once

#include "farglass.h"

/* A text field is the only kind of control that has `text`. */
struct declaration {
    const char *name;
    double initial;
    const char *text;
    const farglass_param_options *options;
};

/* Returns what is wrong with it, or NULL. It moves `initial` inside the limits. */
const char *declaration_check(struct declaration *declared);

/* The caller frees it. NULL on failure, and farglass_error() says why. */
char *declaration_write(const struct declaration *declared);
