/* Compiles and links GL programs, on any thread that has a GL context. */
#pragma once

#include "base/error.h"

/* Where a line of assembled text came from. */
struct origin {
    const char *path;
    int line;
};

struct program_stage {
    unsigned type; /* such as GL_FRAGMENT_SHADER */
    const char *code;
    const char *path; /* names the code in errors */
    /* Optional, for code that was assembled from several files: an entry for each of its lines. */
    const struct origin *origins;
    int origin_count;
};

/* Returns the program, or 0. Errors are lines of FILE:LINE: MESSAGE, whichever driver made them. */
unsigned program_build(const struct program_stage *stages, int count, struct error *error);

/* Makes such an error of a log from Mesa, NVIDIA's driver or glslang. */
void program_report(const struct program_stage *stage, const char *log, struct error *error);
