/* Copies between planes of one size, in any homes and formats. */
#pragma once

#include "kernels/kernel.h"
#include "kernels/plane.h"

struct copy_args {
    struct plane from, to;
};

extern const struct kernel copy_kernel;
