/* The pass that runs a user's .cu file. */
#include "base/memory.h"
#include "passes/kernel/constants.h"
#include "passes/kernel/grid.h"
#include "passes/kernel/module.h"
#include "passes/kernel/source.h"
#include "passes/passes.h"
#include "passes/placement.h"

enum { DEFAULT_GRID_SIDE = 256 };

struct kernel_pass {
    struct world_pass base; /* which has a world only for a function of one vertex */
    struct kernel_source source;
    int own_param_count; /* those of geometry follow */
    struct module *module;
    struct grid *grid;   /* for a function of one vertex */
    struct image *blank; /* stands in for inputs with nothing bound */
    struct constants constants;
};

static bool bind_inputs(struct kernel_pass *self, const struct pass_run *run, struct error *error)
{
    for (int i = 0; i < self->base.pass.input_count; i++) {
        if (!run->inputs[i] &&
            !image_reserve(run->gpu, &self->blank, (struct shape){1, 1, 4, SAMPLE_U8}, error))
            return false;
        if (!image_plane(run->inputs[i] ? run->inputs[i] : self->blank, ACCESS_READ,
                         &self->constants.inputs[i], error))
            return false;
    }
    return true;
}

static bool compute(struct pass *pass, const struct pass_run *run, const struct plane *output,
                    struct error *error)
{
    struct kernel_pass *self = (struct kernel_pass *)pass;
    constants_set_builtins(&self->constants, run->moment, output->shape);
    size_t size = constants_set_params(&self->constants, pass->params.items, run->values,
                                       self->own_param_count, self->source.header);
    return bind_inputs(self, run, error) &&
           self->module->run(self->module, run->gpu, &self->constants, size, output, error);
}

static struct meaning output_meaning(const struct layout *layout, struct shape shape,
                                     const struct image *input)
{
    struct meaning meaning = {.is_opaque = true, .bayer = layout->bayer};
    if (layout->has_range) {
        meaning.has_range = true;
        memcpy(meaning.range, layout->range, sizeof meaning.range);
        return meaning;
    }
    meaning.is_colour = shape.channels >= 3 && shape.type == SAMPLE_U8;
    if (input && input->shape.type == shape.type && shape.type != SAMPLE_U8) {
        meaning.is_colour = shape.channels >= 3 && input->meaning.is_colour;
        meaning.has_range = input->meaning.has_range;
        memcpy(meaning.range, input->meaning.range, sizeof meaning.range);
    }
    return meaning;
}

static bool kernel_run(struct pass *pass, const struct pass_run *run, struct error *error)
{
    struct kernel_pass *self = (struct kernel_pass *)pass;
    const struct layout *layout = &self->source.layout;
    struct shape shape = run->shape;
    if (layout->width) {
        shape.width = layout->width;
        shape.height = layout->height;
    } else if (self->grid && !run->inputs[0]) {
        shape.width = shape.height = DEFAULT_GRID_SIDE;
    }
    pass_note_narrowing(pass, "a kernel", run->inputs[0]);
    if (self->grid)
        return grid_draw(self->grid, run, shape.width, shape.height, error);

    struct plane output;
    if (!image_reserve(run->gpu, &run->outputs[0], shape, error) ||
        !image_plane(run->outputs[0], ACCESS_WRITE, &output, error))
        return false;
    run->outputs[0]->meaning = output_meaning(layout, shape, run->inputs[0]);
    image_keep_placement(run->outputs[0], run->inputs[0]);
    return compute(pass, run, &output, error);
}

static bool kernel_download(struct pass *pass, struct array *positions, struct error *error)
{
    return grid_download(((struct kernel_pass *)pass)->grid, positions, error);
}

static struct grid *grid_of(struct pass *pass)
{
    return ((struct kernel_pass *)pass)->grid;
}

static void fit_params(struct pass *pass, const struct pass_run *run, struct param *params)
{
    grid_fit_params(grid_of(pass), run, params);
}

static bool probe(struct pass *pass, UNUSED const struct frame *frame, int x, int y, json_t *answer,
                  struct error *error)
{
    return grid_probe(grid_of(pass), x, y, answer, error);
}

static void kernel_close(struct pass *pass)
{
    struct kernel_pass *self = (struct kernel_pass *)pass;
    kernel_source_release(&self->source);
    if (self->module)
        self->module->close(self->module);
    grid_close(self->grid);
    image_free(&self->blank);
}

static struct module *build(const struct pass_spec *spec, const char *text, struct error *error)
{
#if FARGLASS_CUDA
    if (gpu_info(spec->gpu)->backend == BACKEND_CUDA)
        return module_build_for_cuda(spec->gpu, spec->path, text, error);
#endif
    return module_build_for_host(spec->path, text, error);
}

static bool open_grid(struct kernel_pass *self, const struct pass_spec *spec, struct error *error)
{
    const struct layout *layout = &self->source.layout;
    static const struct pass_ops ops = {.run = kernel_run,
                                        .fit_params = fit_params,
                                        .download = kernel_download,
                                        .probe = probe,
                                        .find_layer_param = layer_param_find,
                                        WORLD_PASS_OPS,
                                        .close = kernel_close};
    self->base.pass.ops = &ops;
    struct grid_options options = {compute, layout->paint, layout->starts_as_points};
    self->grid = grid_open(&self->base, spec, options, error);
    if (!self->grid)
        error_prefix(error, "%s:1: cannot add the controls for drawing vertices", spec->path);
    return self->grid;
}

struct pass *render_open_kernel(const struct pass_spec *spec, struct error *error)
{
    static const struct pass_ops ops = {.run = kernel_run, .close = kernel_close};
    struct kernel_pass *self = pass_create(&ops, sizeof *self);
    bool ok = kernel_source_read(&self->source, &self->base.pass, spec, error) &&
              (self->module = build(spec, self->source.text, error));
    self->own_param_count = self->base.pass.params.count;
    self->base.pass.gives = self->source.layout.bayer ? GIVES_BAYER : 0;
    if (ok && (!self->source.makes_vertices || open_grid(self, spec, error)))
        return &self->base.pass;
    pass_close(&self->base.pass);
    return NULL;
}
