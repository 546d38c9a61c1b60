/* The pass that draws the geometry which a file or a program brings. */
#include "data/frame.h"
#include "passes/passes.h"
#include "view/layers/layer.h"

struct points {
    struct pass pass;
    struct gpu *gpu;
    struct layer layer;
};

static bool points_run(struct pass *pass, const struct pass_run *run, struct error *error)
{
    const struct item *item = frame_find(run->frame, DATA_GEOMETRY);
    if (!item)
        return FAIL(error, ERROR_BAD_FILE,
                    "only points can be drawn as points: give an Nx3 array of floats");
    return layer_draw(&((struct points *)pass)->layer, pass, run, item->geometry, error);
}

static void points_close(struct pass *pass)
{
    struct points *points = (struct points *)pass;
    layer_release(&points->layer, points->gpu);
}

struct pass *points_open(const struct pass_spec *spec, struct error *error)
{
    static const struct pass_ops ops = {.run = points_run, .close = points_close};
    struct points *points = pass_create(&ops, sizeof *points);
    points->gpu = spec->gpu;
    points->pass.takes = DATA_GEOMETRY;
    if (drawing_declare(&points->pass, ONLY_POINTS, error))
        return &points->pass;
    pass_close(&points->pass);
    return NULL;
}
