/* Runs a user's kernel on the CPU, and stores what it computes in the output's format. */
#pragma once

#include "kernels/span.h"

/* farglass_entry() of prelude.cuh. */
typedef void host_entry(struct span *span, int x, int y, int last);

struct host_args {
    host_entry *compute;
    struct plane to;
};

extern const struct kernel host_kernel;
