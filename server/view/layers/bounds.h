/* Finds on the device the box and sphere that hold a list of vertices. */
#pragma once

#include "data/pass.h"
#include "kernels/vertices.h"

/* Queues bringing `bounds`, which is in the back end's memory, up to date. */
bool bounds_measure(const struct pass_run *run, struct vertices vertices, enum paint paint,
                    struct bounds *bounds, struct error *error);
