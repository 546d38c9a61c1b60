/* The pass that draws a list of vertices from a file or a publisher. */
#include "passes/passes.h"
#include "view/layers/cloud.h"

struct points {
    struct pass pass;
    struct gpu *gpu;
    struct cloud cloud;
};

static bool is_vertex_list(const struct image *image)
{
    struct shape shape = image->shape;
    int64_t count = image->meaning.vertex_count;
    return shape.channels == 4 && shape.type == SAMPLE_F32 && shape.width == VERTICES_PER_ROW &&
           count > 0 && count <= (int64_t)shape.width * shape.height;
}

static bool points_run(struct pass *pass, const struct pass_run *run, struct error *error)
{
    struct image *input = run->inputs[0];
    if (!input || !is_vertex_list(input))
        return FAIL(error, ERROR_BAD_FILE,
                    "only points can be drawn as points: give an Nx3 array of floats");
    struct drawing drawing = drawing_read(pass, 0, run, PAINT_NONE);
    return cloud_draw_image(&((struct points *)pass)->cloud, run, &drawing, input, error);
}

static void points_close(struct pass *pass)
{
    struct points *points = (struct points *)pass;
    cloud_release(&points->cloud, points->gpu);
}

struct pass *render_open_points(const struct pass_spec *spec, struct error *error)
{
    static const struct pass_ops ops = {.run = points_run, .close = points_close};
    struct points *points = pass_create(&ops, sizeof *points);
    points->gpu = spec->gpu;
    if (pass_add_input(&points->pass, "inputImage", error) &&
        drawing_declare(&points->pass, ONLY_POINTS, error))
        return &points->pass;
    pass_close(&points->pass);
    return NULL;
}
