#include "view/layers/bounds.h"

#include "base/memory.h"

bool bounds_measure(const struct pass_run *run, struct vertices vertices, enum paint paint,
                    struct bounds *bounds, struct error *error)
{
    struct bounds_args args = {vertices, bounds, paint == PAINT_VALUE, run->moment->index == 0};
    int rows = howmany(vertices.count, BOUNDS_ROW);
    return gpu_launch(run->gpu, &bounds_find_box_kernel, &args, BOUNDS_LANES, rows, error) &&
           gpu_launch(run->gpu, &bounds_settle_kernel, &args, 1, 1, error) &&
           gpu_launch(run->gpu, &bounds_find_radius_kernel, &args, BOUNDS_LANES, rows, error);
}
