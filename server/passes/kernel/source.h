/* Turns a user's .cu file into the text that either compiler takes. */
#pragma once

#include "passes/kernel/layout.h"

struct kernel_source {
    char *text;
    json_t *header;
    struct layout layout;
    bool makes_vertices; /* it defines vertex(), and no pixel() */
};

/* Declares in `pass` the kernel's parameters, inputs, format, files and `uses`. */
bool kernel_source_read(struct kernel_source *source, struct pass *pass,
                        const struct pass_spec *spec, struct error *error);

/* Accepts a source that failed to be read. */
void kernel_source_release(struct kernel_source *source);
